"""One offline HTML page about a run or an audit."""
