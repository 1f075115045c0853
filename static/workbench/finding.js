// Navigating a long rule set: search, line numbers and the list of groups.

export function offerFinding(sheet) {
  const [search, matches, outline] = ["search", "matches", "outline"].map((id) => document.getElementById(id));

  function entry({ line, text }, words) {
    const [item, button, where] = ["li", "button", "small"].map((tag) => document.createElement(tag));
    where.textContent = `Line ${line} ${sheet.groupOf(line)}`;
    button.append(where, text);
    button.addEventListener("click", () => {
      matches.hidden = true;
      sheet.goTo(line, words);
    });
    item.append(button);
    return item;
  }

  function show() {
    const words = search.value.trim();
    const numbered = /^\d+$/.test(words) && sheet.lines[words - 1] !== undefined;
    const byNumber = numbered ? [entry({ line: Number(words), text: sheet.lines[words - 1] }, "")] : [];
    const entries = words ? [...byNumber, ...sheet.find(words).map((match) => entry(match, words))] : [];
    const none = Object.assign(document.createElement("li"), { className: "help", textContent: "No line has that." });
    matches.replaceChildren(...(entries.length ? entries : [none]));
    matches.hidden = !words;
  }

  search.addEventListener("input", show);
  search.addEventListener("focus", show);
  search.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== "ArrowDown") return;
    event.preventDefault();
    matches.querySelector("button")?.[event.key === "Enter" ? "click" : "focus"]();
  });
  matches.addEventListener("keydown", (event) => {
    const side = { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key];
    if (!side) return;
    event.preventDefault();
    (event.target.parentElement[side]?.firstChild ?? search).focus();
  });
  for (const name of ["focusin", "click"]) {
    document.addEventListener(name, ({ target }) => {
      if (target !== search && !matches.contains(target)) matches.hidden = true;
    });
  }

  function listGroups() {
    const groups = sheet.groups().map(({ line, text }) => new Option(text, line));
    outline.replaceChildren(new Option("Go to a group…", ""), ...groups);
  }

  listGroups();
  sheet.area.addEventListener("input", listGroups);
  outline.addEventListener("change", () => {
    if (outline.value) sheet.goTo(Number(outline.value));
    outline.value = "";
  });
}
