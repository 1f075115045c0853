// What the study asks for, as the page was served with it.

import { byId, element } from "./page.js";

export const { attributes, questions, concepts, token } = JSON.parse(byId("schema").textContent);

/** The key of a mention's concept in its labels. */
export const CODE = "code";

/** With a short list of concepts, each mention must have one of them. */
export const NEEDS_CONCEPT = Boolean(concepts?.listed.length);

/** With this many attributes, a mention shows only its unusual labels. */
export const CROWDED = attributes.length > 3;

/** Concepts' names by code. The screens add more as the server sends them. */
export const conceptNames = new Map(concepts?.listed);

const named = (list, name) => list?.find((each) => each.name === name);

export const groupNamed = (name) => named(attributes, name) ?? named(questions, name);

const valueNamed = (group, value) => named(groupNamed(group)?.values, value);

/** By attribute, the value that accepting a mention gives it where none is chosen. */
export const USUAL = Object.fromEntries(attributes.filter((each) => each.usual).map((each) => [each.name, each.usual]));

export const isDefault = (attribute, value) => groupNamed(attribute)?.default === value;

/** What to call an attribute in a sentence. */
const nameOf = (name) => (name === CODE ? "concept" : groupNamed(name).title.toLowerCase());

export const aOrAn = (name) => `${/^[aeiou]/.test(nameOf(name)) ? "an" : "a"} ${nameOf(name)}`;

export const titleOf = (group, value) =>
  (group === CODE ? conceptNames.get(value) : valueNamed(group, value)?.title) ?? value;

const look = (group, value) => (group === CODE ? "own" : (valueNamed(group, value)?.look ?? "unlabelled"));

/** The class that colours a mention's words, by its first attribute. */
export const tint = (labels) => `is-${look(attributes[0]?.name, labels[attributes[0]?.name])}`;

export function chip(group, value, more = "") {
  // With many attributes, a value such as "yes" needs its attribute's name.
  const whose = named(attributes, group)?.letter ? `${nameOf(group)}: ` : "";
  const made = element("span", `chip ${look(group, value)} ${more}`.trim(), whose + titleOf(group, value));
  return Object.assign(made, { title: nameOf(group) });
}
