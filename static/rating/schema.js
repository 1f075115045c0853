// The attributes that the study asks for, as the page was served with them.

import { byId, element } from "./page.js";

export const attributes = JSON.parse(byId("schema").textContent);

const named = (list, name) => list.find((each) => each.name === name);

/** By attribute, the value that accepting a mention gives it where none is chosen. */
export const USUAL = Object.fromEntries(attributes.filter((each) => each.usual).map((each) => [each.name, each.usual]));

export const isDefault = (attribute, value) => named(attributes, attribute)?.default === value;

const look = (attribute, value) => named(named(attributes, attribute)?.values ?? [], value)?.look ?? "unlabelled";

/** The class that colours a mention's words, by its first attribute. */
export const tint = (labels) => `is-${look(attributes[0]?.name, labels[attributes[0]?.name])}`;

export function chip(attribute, value, more = "") {
  return Object.assign(element("span", `chip ${look(attribute, value)} ${more}`.trim(), value), { title: attribute });
}
