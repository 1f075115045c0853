// The server drops an oversized upload without an explanation, so the limits are checked here first.
const { mostFiles, mostBytes, room } = document.getElementById("uploading").dataset;

document.addEventListener("change", ({ target }) => {
  if (target.type !== "file") return;
  const files = [...target.files];
  const size = files.reduce((sum, file) => sum + file.size, 0);
  let fault = "";
  if (files.length > Number(mostFiles)) {
    fault = `That is over ${Number(mostFiles).toLocaleString("en")} files. Zip them, and upload the zip.`;
  } else if (size > Number(mostBytes)) {
    fault = `That is over ${mostBytes / 2 ** 30} GB. Zip it, or upload it in parts.`;
  } else if (size > Number(room)) {
    fault = "The server’s disk is too full for this. Ask your administrator to free some space, then reload this page.";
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
