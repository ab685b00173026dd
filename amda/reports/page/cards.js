// Photos as cards, and the one set of ticks that all of them share.
// Users' text only ever becomes a text node, never markup.

const data = JSON.parse(document.getElementById("data").textContent);
const pictures = new Map(data.pictures);
const ticked = new Set();

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function card({ id, facts, tags = [] }) {
  const picture = pictures.has(id)
    ? element("img", { src: `data:image/jpeg;base64,${pictures.get(id)}`, alt: "" })
    : element("span", {}, "no picture");
  const lines = facts.flatMap(([name, value]) => [
    element("dt", { title: name }, name),
    element("dd", {}, value),
  ]);
  return element(
    "label",
    { className: "card" },
    element("input", { type: "checkbox", value: id, checked: ticked.has(id) }),
    element("span", { className: "picture" }, picture),
    element("span", { className: "name", title: id }, id),
    element("dl", {}, ...lines),
    element("span", { className: "tags" }, ...tags.map((tag) => element("span", {}, tag))),
  );
}

function tick(ids, on) {
  for (const id of ids) {
    if (on) ticked.add(id);
    else ticked.delete(id);
  }
  for (const box of document.querySelectorAll(".card input")) box.checked = ticked.has(box.value);
  document.getElementById("ticked").hidden = ticked.size === 0;
  document.getElementById("ticked-count").textContent = `${ticked.size.toLocaleString("en")} ticked`;
}

for (const shelf of document.querySelectorAll("[data-cards]")) {
  shelf.append(...JSON.parse(shelf.dataset.cards).map(card));
}
document.addEventListener("change", ({ target }) => {
  if (target.matches(".card input")) tick([target.value], target.checked);
});
document.getElementById("untick").addEventListener("click", () => tick([...ticked], false));
for (const button of document.querySelectorAll("[data-list]")) {
  button.addEventListener("click", () => {
    save(`${button.dataset.list}.txt`, [...ticked].sort().join("\n") + "\n");
  });
}
