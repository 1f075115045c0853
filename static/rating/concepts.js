// The dialog in which a mention's concept is chosen: from the study's list, or by searching a long vocabulary.

import { send } from "../common/server.js";
import { ask } from "./dialogs.js";
import { byId, element } from "./page.js";
import { conceptNames, concepts } from "./schema.js";

const fold = (text) => text.normalize("NFD").replaceAll(/\p{M}/gu, "").toLowerCase();

/** Pairs of code and name, or a message. Those whose name begins with the words come first. */
async function search(words) {
  if (concepts.listed.length) {
    const parts = fold(words).split(" ");
    const found = concepts.listed.filter((pair) => parts.every((part) => fold(pair.join(" ")).includes(part)));
    const rank = ([code, name]) => (fold(code) === fold(words) ? 0 : fold(name).startsWith(fold(words)) ? 1 : 2);
    return found.sort((one, other) => rank(one) - rank(other));
  }
  if (!words) return [];
  const { ok, data } = await send("GET", `${byId("concepts").dataset.url}?${new URLSearchParams({ words })}`);
  return ok ? data.results.filter((each) => each.code).map(({ code, name }) => [code, name]) : data.detail;
}

/** Resolves to a code, or to "" if none is chosen. */
export async function chooseConcept() {
  const [field, list] = [byId("concept-words"), byId("concept-list")];
  let listing;
  const relist = async () => {
    const words = field.value.trim();
    const found = await search(words);
    if (words !== field.value.trim()) return;
    const pairs = Array.isArray(found) ? found : [];
    list.replaceChildren(
      ...pairs.map(([code, name]) => {
        conceptNames.set(code, name);
        const button = Object.assign(element("button", "", name), { value: code });
        if (code !== name) button.append(element("span", "help", code));
        return button;
      }),
    );
    if (words && !pairs.length) list.append(element("p", "help", found.length ? found : "No concept has these words."));
  };
  field.value = "";
  field.oninput = () => {
    listing = relist();
  };
  field.oninput();
  field.form.onkeydown = async (event) => {
    const stops = [field, ...list.querySelectorAll("button")];
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const taking = event.key === "Enter" && event.target === field && !event.isComposing;
    if (by || taking) event.preventDefault();
    if (by) stops[stops.indexOf(event.target) + by]?.focus();
    if (!taking) return;
    await listing; // a fast typist presses Enter before the list has arrived
    if (field.value.trim()) list.querySelector("button")?.click();
  };
  return ask("concepts");
}
