// Saving a figure, a table or a list from the page.

const PNG_PIXELS_PER_CSS_PIXEL = 3;

function save(name, content) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([content]));
  link.download = name;
  link.click();
}

async function toPng(svg) {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  await image.decode();
  const [width, height] = [image.width, image.height].map((side) => side * PNG_PIXELS_PER_CSS_PIXEL);
  const canvas = new OffscreenCanvas(width, height);
  canvas.getContext("2d").drawImage(image, 0, 0, width, height);
  return canvas.convertToBlob();
}

for (const button of document.querySelectorAll("[data-save]")) {
  button.addEventListener("click", async () => {
    const { save: name, text } = button.dataset;
    if (text !== undefined) return save(name, text);
    const svg = new XMLSerializer().serializeToString(button.closest("figure").querySelector("svg"));
    save(name, name.endsWith(".png") ? await toPng(svg) : svg);
  });
}
