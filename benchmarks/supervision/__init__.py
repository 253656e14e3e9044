"""How many planted faults do the probes catch, and what do forged validators say about public tests?"""
