// The buttons and keys for labels and answers. The digits normally choose values of the first attributes. After
// another attribute's letter they choose one value of that attribute, and while a question is current they answer it.

import { chooseConcept } from "./concepts.js";
import { byId } from "./page.js";
import { attributes, CODE, concepts, groupNamed, questions, titleOf, USUAL } from "./schema.js";

const fieldsets = [...document.querySelectorAll("[data-group]")];
const buttons = [...document.querySelectorAll("[data-value]")];
const openers = [...document.querySelectorAll("[data-opens]")];
const direct = attributes.filter((each) => !each.letter);
const isQuestion = (name) => questions.includes(groupNamed(name));

export class Keypad {
  #open = null; // the attribute whose letter was pressed: `{name, then}`
  #question = null;
  #usable = false;
  #typed = ""; // the first of a value's two digits
  #justClosed = false;

  /** `actions` has `label(attribute, value)`, `answer(question, value)`, `turnTo(question)` and perhaps `aim()`. */
  constructor(actions) {
    this.actions = actions;
    // `act` is told of a double click, whose second click may land on a button that the first has just revealed.
    const onClick = (button, act) => button?.addEventListener("click", ({ detail }) => act(detail > 1));
    for (const button of buttons) {
      const { attribute, value } = button.dataset;
      onClick(button, (twice) => (twice && this.#justClosed) || this.#choose(attribute, value));
    }
    for (const button of openers) onClick(button, () => this.#toggle([groupNamed(button.dataset.opens)]));
    onClick(byId("concept"), () => this.ask(CODE));
  }

  /** Handle a key, by its name. False if the keypad doesn't use it. */
  press(key) {
    const typed = this.#typed + key;
    this.#typed = "";
    if (/^\d$/.test(key)) {
      const opened = this.#open?.name ?? this.#question;
      for (const group of opened ? [groupNamed(opened)] : direct) {
        const value = group.values.find((each) => each.key.startsWith(typed));
        if (value?.key === typed) this.#choose(group.name, value.name);
        else if (value) this.#typed = typed;
      }
      return true;
    }
    const lettered = [...attributes, ...questions].filter((each) => each.letter === key);
    if (lettered.length) this.#toggle(lettered);
    else if (key === concepts?.key) this.ask(CODE);
    else if (key === "Escape" && this.#open) this.close();
    else return false;
    return true;
  }

  /** Pressed again, a letter goes on to the next group that has it, and after the last it closes. */
  #toggle(groups) {
    const next = groups[groups.indexOf(groupNamed(this.#open?.name ?? this.#question)) + 1];
    this.close();
    if (next && isQuestion(next.name)) this.actions.turnTo(next.name);
    else if (next) this.ask(next.name);
  }

  /** Offer an attribute's values, or the concepts. `then` is called once one is chosen. */
  async ask(name, then) {
    if (!this.#usable) return;
    this.actions.aim?.();
    if (name === CODE) {
      this.close();
      const code = await chooseConcept();
      if (!code) return;
      this.actions.label(CODE, code);
      then?.();
    } else if (groupNamed(name).letter) this.#show({ name, then });
  }

  close() {
    if (this.#open) this.#show(null);
  }

  #choose(name, value) {
    const then = this.#open?.then;
    this.#justClosed = Boolean(this.#open);
    this.close();
    this.actions[isQuestion(name) ? "answer" : "label"](name, value);
    then?.();
  }

  #show(open) {
    this.#open = open;
    this.#typed = "";
    byId("direct").classList.toggle("covered", Boolean(open));
    for (const each of fieldsets) each.classList.toggle("open", each.dataset.group === (open?.name ?? this.#question));
    for (const button of openers) button.setAttribute("aria-expanded", button.dataset.opens === open?.name);
  }

  /**
   * Show a mention's `labels`, of which those not in `confirmed` are suggestions; or, while a `question` is current,
   * the `answers`. With no `labels` there is nothing to label.
   */
  draw({ labels, confirmed = labels, answers = {}, question = null, usual = USUAL, locked = false }) {
    this.#usable = Boolean(labels) && !locked;
    if (question !== this.#question || (this.#open && !this.#usable)) {
      this.#question = question;
      this.#show(null);
      byId("questions").hidden = !question;
      byId("questions").querySelector(".open")?.scrollIntoView({ block: "nearest" });
    }
    byId("labels").hidden = Boolean(question) || !attributes.length;
    const shown = { ...labels, ...answers };
    const mark = (button, name, value) => {
      button.disabled = isQuestion(name) ? locked : !this.#usable;
      button.classList.toggle("suggested", Boolean(labels?.[name]) && !confirmed?.[name]);
      button.classList.toggle("usual", Boolean(labels) && !labels[name] && usual[name] === value);
    };
    for (const button of buttons) {
      const { attribute, value } = button.dataset;
      mark(button, attribute, value);
      button.setAttribute("aria-pressed", shown[attribute] === value);
    }
    for (const button of concepts ? [...openers, byId("concept")] : openers) {
      const name = button.dataset.opens ?? CODE;
      const value = labels && (labels[name] ?? usual[name]);
      mark(button, name, value ?? null);
      button.classList.toggle("unusual", Boolean(value) && value !== USUAL[name]);
      button.querySelector("strong").textContent = value ? titleOf(name, value) : labels ? "?" : "";
    }
  }
}
