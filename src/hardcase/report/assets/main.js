// Draws the overview, and connects the controls.

const { tiles, totals, counts, programs } = data.overview;

byId("tiles").append(...tiles.map(({ title, value, remark }) =>
  html("div", { class: "card" }, html("dt", {}, title), html("dd", {}, html("b", {}, value), remark))));
byId("totals").append(...totals.map(card));
byId("counts").append(...counts.map(card));
byId("programs").append(...programs.map((name) => new Option(name)));
byId("threshold").value = data.threshold;
byId("trust").hidden = !programs.length;
chooseSeries();
setUpTable();
followAddress();

history.scrollRestoration = "manual";
addEventListener("hashchange", followAddress);
byId("skip").addEventListener("click", goToTable);
byId("programs").addEventListener("input", chooseSeries);
byId("threshold").addEventListener("input", () => {
  drawCharts();
  refreshTable();
});
addEventListener("keydown", (event) => {
  if (opened && event.key === "Escape") location.hash = "";
  if (!opened && event.key === "/" && event.target !== byId("search")) {
    event.preventDefault();
    goToTable();
  }
});
