// The gallery: rows are positions in the columns that gallery.py wrote.

const PAGE = 60;

class Gallery {
  constructor(columns, form) {
    Object.assign(this, columns, { form });
    this.lesser = new Set(columns.lesserCopies);
    this.flagsOf = this.ids.map(() => []);
    for (const [flag, rows] of Object.entries(columns.flags)) {
      for (const row of rows) this.flagsOf[row].push(flag);
    }
    this.numbers = new Map([...Object.entries(this.features), ...Object.entries(this.labels)]);
  }

  choice(name) {
    return this.form.elements.namedItem(name)?.value ?? "";
  }

  *tests() {
    for (const [name, { codes }] of Object.entries(this.facets)) {
      const code = this.choice(name);
      if (code) yield (row) => codes[row] === Number(code);
    }
    const flag = this.choice("flag");
    if (flag === "any") yield (row) => this.flagsOf[row].length > 0;
    else if (flag === "none") yield (row) => this.flagsOf[row].length === 0;
    else if (flag) yield (row) => this.flagsOf[row].includes(flag);

    const copies = this.choice("copies");
    if (copies === "copied") yield (row) => this.copies[row] !== null;
    else if (copies) yield (row) => this.lesser.has(row) === (copies === "lesser");

    const search = this.choice("search").toLowerCase();
    if (search) yield (row) => this.ids[row].toLowerCase().includes(search);

    for (const kind of ["label", "feature"]) {
      const values = this.numbers.get(this.choice(kind));
      const from = Number(this.choice(`${kind}-from`) || -Infinity);
      const to = Number(this.choice(`${kind}-to`) || Infinity);
      if (values) yield (row) => values[row] !== null && from <= values[row] && values[row] <= to;
    }
  }

  sorted(rows) {
    const by = this.choice("sort");
    if (!by) return rows;
    const values =
      this.numbers.get(by) ?? this.facets[by]?.codes ?? this.flagsOf.map((flags) => flags.length);
    const direction = Number(this.choice("direction"));
    const unknownLast = (a, b) => (values[a] === null) - (values[b] === null);
    return rows.sort((a, b) => unknownLast(a, b) || direction * (values[a] - values[b]));
  }

  card(row) {
    const shown = new Set([...Object.keys(this.labels), this.choice("feature"), this.choice("sort")]);
    const facts = [...shown]
      .map((name) => [name, this.numbers.get(name)?.[row] ?? null])
      .filter(([, value]) => value !== null)
      .map(([name, value]) => [name, value.toFixed(Math.abs(value) > 1 && Number.isInteger(value) ? 0 : 2)]);
    const { names, codes } = this.facets.split;
    const copies = this.copies[row] ? [`${this.copies[row]} copies`] : [];
    return card({
      id: this.ids[row],
      facts: this.rated ? [["split", names[codes[row]]], ...facts] : facts,
      tags: [...copies, ...this.flagsOf[row]],
    });
  }

  refresh() {
    const tests = [...this.tests()];
    this.matches = this.sorted([...this.ids.keys()].filter((row) => tests.every((test) => test(row))));
    const [found, all] = [this.matches.length, this.ids.length].map((n) => n.toLocaleString("en"));
    document.getElementById("match-count").textContent = `${found} of ${all} photos`;
    document.getElementById("matches").replaceChildren();
    this.showMore();
  }

  showMore() {
    const grid = document.getElementById("matches");
    const next = this.matches.slice(grid.childElementCount, grid.childElementCount + PAGE);
    grid.append(...next.map((row) => this.card(row)));
    document.getElementById("more").hidden = grid.childElementCount === this.matches.length;
  }
}

if (data.gallery) {
  const form = document.getElementById("filters");
  const gallery = new Gallery(data.gallery, form);
  form.addEventListener("input", () => gallery.refresh());
  form.addEventListener("submit", (event) => event.preventDefault());
  document.getElementById("more").addEventListener("click", () => gallery.showMore());
  document.getElementById("tick-matches").addEventListener("click", () => {
    tick(gallery.matches.map((row) => gallery.ids[row]), true);
  });
  gallery.refresh();
}
