// Draws the blocks of document.py.

const scrolling = (label, child) =>
  html("div", { class: "scroll", tabindex: 0, role: "group", "aria-label": label }, child);

const DRAW = {
  Note: ({ text }) => html("p", { class: "note" }, text),

  Table({ header, rows }) {
    const numeric = header.map((_, column) => rows.every((row) => /^[\d,.]+$/.test(row[column])));
    const cell = (tag) => (text, column) =>
      html(tag, { class: numeric[column] ? "number" : text.length > 48 ? "long" : false }, text);
    const body = html("tbody", {}, rows.map((row) => html("tr", {}, row.map(cell("td")))));
    return scrolling("Table", html("table", {}, html("thead", {}, html("tr", {}, header.map(cell("th")))), body));
  },

  Texts: ({ texts }) =>
    html("div", { class: "texts" }, Object.entries(texts).map(([label, text]) =>
      html("figure", {}, label && html("figcaption", {}, label), html("pre", {}, text)))),

  Bars({ bars }) {
    const most = Math.max(...bars.map((bar) => bar.value));
    return html("ul", { class: "bars" }, bars.map(({ label, value, text, suite }) => {
      const bar = html("span", { class: "bar" });
      bar.style.width = `${(100 * value) / most}%`;
      const name = suite ? html("button", { class: "link", click: () => listLabelled(label, suite) }, label) : label;
      return html("li", {}, html("span", {}, name), html("span", { class: "number" }, text), bar);
    }));
  },

  Matrix({ tests, rows, legend }) {
    const kinds = { "#": "only", X: "few", x: "many", ".": "passed", "?": "unclear" };
    const numbers = tests.map((name, column) => html("th", { scope: "col", title: name }, String(column + 1)));
    const body = rows.map(({ name, origin, cells }) =>
      html("tr", {},
        html("th", { scope: "row", title: name }, name),
        html("td", { class: "origin" }, origin),
        [...cells].map((key, column) =>
          html("td", { class: `cell ${kinds[key]}`, title: `${column + 1}. ${tests[column]}: ${legend[key]}` }))));
    const head = html("tr", {}, html("th", { class: "fault" }, "Fault"), html("th", { class: "origin" }, "From"), numbers);
    return html("div", {},
      html("ul", { class: "legend" }, Object.entries(legend).map(([key, meaning]) =>
        html("li", {}, html("span", { class: `cell ${kinds[key]}` }), meaning))),
      scrolling("Kill matrix", html("table", { class: "matrix" }, html("thead", {}, head), html("tbody", {}, body))));
  },

  Section: ({ title, blocks, folded }) =>
    html("details", { open: !folded }, html("summary", {}, title), blocks.map(draw)),
};

const draw = (block) => DRAW[block.is](block);
const card = ({ title, blocks }) => html("section", { class: "card" }, html("h2", {}, title), blocks.map(draw));
