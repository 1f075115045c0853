// The server can only drop a request that is over its limits, so they are explained here, before it is sent.
document.addEventListener("change", ({ target }) => {
  if (!target.dataset.mostFiles) return;
  const files = [...target.files];
  const mostFiles = Number(target.dataset.mostFiles);
  const mostBytes = Number(target.dataset.mostBytes);
  let fault = "";
  if (files.length > mostFiles) {
    fault = `That is over ${mostFiles.toLocaleString("en")} files. Zip them, and upload the zip.`;
  } else if (files.reduce((sum, file) => sum + file.size, 0) > mostBytes) {
    fault = `That is over ${mostBytes / 2 ** 30} GB. Zip it, or upload it in parts.`;
  }
  target.setCustomValidity(fault);
  target.reportValidity();
});

// A large upload takes a while, so the form shows that it is busy.
function showBusy(form, busy) {
  form.ariaBusy = String(busy);
  form.querySelector("button").disabled = busy;
}

for (const form of document.querySelectorAll("form[enctype='multipart/form-data']")) {
  form.addEventListener("submit", () => showBusy(form, true));
  globalThis.addEventListener("pageshow", () => showBusy(form, false));
}
