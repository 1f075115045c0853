// A menu chosen with the pointer applies at once. Keys step through the choices, so they wait for the button.
const form = document.querySelector("form.menus");
let pointing = false;
form?.addEventListener("pointerdown", () => {
  pointing = true;
});
form?.addEventListener("keydown", () => {
  pointing = false;
});
form?.addEventListener("change", () => pointing && form.requestSubmit());
