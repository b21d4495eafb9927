// The browser's half of desk.py. Clicks and drafts lie in localStorage until the server has
// stored them, so they outlive a rerun, a turned page, a reload and a closed tab.
//
// Keys are carried out in the order in which they were pressed, and no answer to a click moves the
// cursor. So what a key does never depends on how fast the server is.

const KEYS = { f: "fine", w: "wrong", e: "edit", a: "accept", u: "back", n: "next", p: "previous" };
const LABELS = { fine: "Fine", wrong: "Wrong", corrected: "Corrected", approved: "Approved unread" };
const QUESTIONS = {
  empty: ["Should the translation be empty?", "Save it empty"],
  unchanged: ["Is it fine as it is?", "Mark it Fine"],
  conflict: ["Should yours replace that?", "Save mine"],
};
const RESEND_MS = 5000;
const UNDO_STEPS = 100;
const MODIFIERS = ["Shift", "Control", "Meta", "Alt", "AltGraph", "CapsLock"];
const OVERLAYS = "[data-testid=stPopoverBody], [role=dialog], [role=listbox], [role=menu]";

const stored = (prefix) =>
  Object.keys(localStorage)
    .filter((key) => key.startsWith(prefix))
    .map((key) => [key, JSON.parse(localStorage.getItem(key))]);

let waiting = stored("s3e-click:").map(([, click]) => click).sort((a, b) => a.at - b.at);
const drafts = new Map(stored("s3e-draft:")); // by place: {text, seen, segment}
const refusals = new Map(); // by place: {message, question, click}
const undone = new Map(); // by place: a correction, which Edit offers again
// What this tab did, latest last: {id, run, row, segment, before, after, pager, page, isRefused}
const actions = JSON.parse(sessionStorage.getItem("s3e-actions")) ?? [];
const inputs = []; // as functions, those that wait for a page to arrive
let turning; // the page that has been asked for: {list, pager, page, pick}
let current; // the place of the card that keys act on
let root, data, tell, timer, undid;

const placeOf = (run, row) => `s3e-draft:${run.digest}:${run.name}:${row}`;
const place = (card) => placeOf(data.run, card.row);
const listOf = ({ run, pager }) => placeOf(run, pager);
const cardOn = (wanted) => data.cards.find(({ row }) => row === wanted);
const elementOf = (card) => root.querySelector(`[data-row="${card.row}"]`);
const clicksAt = (key) => waiting.filter((click) => placeOf(click.run, click.row) === key);
const isCorrection = (mark) => mark?.verdict === "corrected";
const startOf = (card) => markOf(card)?.correction ?? card.translation;
const firstOpen = () => data.cards.find((card) => !markOf(card)) ?? data.cards[0];

/** The mark as the reviewer sees it: a click shows at once. */
const markOf = (card) => (clicksAt(place(card)).at(-1) ?? card).mark;

/** Each message has all that is unanswered, since a rerun may drop any one of them. */
function send(delay = 0) {
  clearTimeout(timer);
  timer = setTimeout(() => {
    if (!(waiting.length || turning) || !root.isConnected) return;
    tell("clicks", { waiting, turn: turning ? { [turning.pager]: turning.page } : null, sent: Date.now() });
    send(2 * delay || RESEND_MS);
  }, delay);
}

function submit(card, mark, more) {
  const at = Math.max(Date.now(), (waiting.at(-1)?.at ?? 0) + 1);
  const id = `${at}-${Math.random().toString(36).slice(2)}`;
  const [by, follows] = [localStorage.getItem("s3e-reviewer"), clicksAt(place(card)).at(-1)?.id];
  const entry = { id, at, run: data.run, row: card.row, segment: card.id, mark, by, follows, ...more };
  waiting = [...waiting, entry];
  refusals.delete(place(card));
  send();
  localStorage.setItem(`s3e-click:${id}`, JSON.stringify(entry));
  return id;
}

function click(card, mark, seen = card.mark, confirmed = false) {
  const before = markOf(card);
  record(card, before, mark, submit(card, mark, { seen, confirmed, objections: card.objections }));
}

function record(card, before, after, id) {
  const { run, pager, page } = data;
  actions.push({ id, run, row: card.row, segment: card.id, before, after, pager, page });
  undid = undefined;
  keepActions();
}

const keepActions = () => sessionStorage.setItem("s3e-actions", JSON.stringify(actions.slice(-UNDO_STEPS)));

const notUndone = (segment) => `Your last action, on segment ${segment}, was not saved, so nothing is undone.`;

/** Asks the server for what the latest action replaced, and shows its card. */
function undoLatest() {
  const at = actions.findLastIndex((action) => listOf(action) === listOf(data));
  if (at < 0) return (undid = "There is nothing to undo.");
  const [{ id, row, segment, before, after, page, isRefused }] = actions.splice(at, 1);
  keepActions();
  undid = isRefused ? notUndone(segment) : `Undone: your last action, on segment ${segment}.`;
  if (isCorrection(after)) undone.set(place({ row }), after.correction);
  if (id) submit({ row, id: segment }, before, { undoes: id, seen: cardOn(row)?.mark ?? null });
  if (cardOn(row)) goTo(cardOn(row));
  else turn(page, () => cardOn(row));
}

const keepDraft = (key) => localStorage.setItem(key, JSON.stringify(drafts.get(key)));

/** Another tab may have stored a draft of its own for the segment, which is then left alone. */
const isKept = (key) => JSON.parse(localStorage.getItem(key))?.text === drafts.get(key).text;

function dropDraft(key) {
  if (drafts.has(key) && isKept(key)) localStorage.removeItem(key);
  drafts.delete(key);
}

function takeRefusal(key, entry, answer) {
  refusals.set(key, { ...answer, click: entry });
  if (entry.undoes) undid = undefined;
  if (undid && waiting.at(-1)?.undoes === entry.id) undid = notUndone(entry.segment);
  const action = actions.find(({ id }) => id === entry.id);
  if (!action) return;
  action.isRefused = true;
  keepActions();
}

function takeAnswers() {
  for (const entry of waiting.filter(({ id }) => id in data.answers)) {
    const [key, answer] = [placeOf(entry.run, entry.row), data.answers[entry.id]];
    waiting = waiting.filter((other) => other !== entry);
    const isLatestText = !drafts.has(key) && !clicksAt(key).some(({ mark }) => isCorrection(mark));
    if (answer.message && isCorrection(entry.mark) && !entry.undoes && isLatestText) {
      drafts.set(key, { text: entry.mark.correction, seen: answer.left, segment: entry.segment });
      keepDraft(key);
    } else if (answer.saved && drafts.has(key)) {
      drafts.get(key).seen = answer.left; // a draft is in no conflict with this tab's own marks
      if (isKept(key)) keepDraft(key);
    }
    if (answer.message) takeRefusal(key, entry, answer);
    if (answer.saved) refusals.delete(key);
    localStorage.removeItem(`s3e-click:${entry.id}`);
  }
}

function goTo(card) {
  current = place(card);
  draw();
  elementOf(card).focus({ preventScroll: true });
  elementOf(card).scrollIntoView({ block: "nearest" });
}

/** `pick` gives the card to go to, once the page has come. */
function turn(page, pick) {
  if (page < 1 || page > data.pages || page === data.page) return;
  turning = { list: listOf(data), pager: data.pager, page, pick };
  send();
}

const turnBy = (step) => turn(data.page + step, () => data.cards.at(step > 0 ? 0 : -1));

/** Carries out the inputs in order, as far as their page is there. */
function proceed() {
  if (turning && (turning.list !== listOf(data) || turning.page > data.pages)) {
    turning = undefined; // the reviewer has chosen other cards, for which the keys weren't meant
    inputs.length = 0;
  } else if (turning?.page === data.page) {
    const card = turning.pick() ?? firstOpen();
    turning = undefined;
    if (card) goTo(card);
  }
  while (inputs.length && !turning) inputs.shift()();
  draw();
}

function isInView(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

function move(card, step) {
  const neighbour = data.cards[data.cards.indexOf(card) + step];
  goTo(neighbour ?? card);
  if (!neighbour) turnBy(step);
}

function judge(card, verdict) {
  if (isCorrection(markOf(card))) return record(card); // it changes nothing, so neither may U
  if (drafts.get(place(card))?.text === startOf(card)) dropDraft(place(card));
  click(card, { verdict, correction: null });
}

const ACTIONS = {
  fine: (card) => judge(card, "fine"),
  wrong: (card) => judge(card, "wrong"),
  back: undoLatest,
  next: (card) => move(card, 1),
  previous: (card) => move(card, -1),
  undo(card) {
    if (isCorrection(markOf(card))) undone.set(place(card), markOf(card).correction);
    if (markOf(card)) click(card, null);
  },
  edit(card) {
    const text = markOf(card)?.correction ?? undone.get(place(card)) ?? card.translation;
    if (!drafts.has(place(card))) drafts.set(place(card), { text, seen: card.mark, segment: card.id });
    draw();
    elementOf(card).querySelector("textarea").focus();
  },
  /** A draft that was typed is not given up for it. */
  accept(card) {
    if (card.fix === null || isCorrection(markOf(card))) return;
    const draft = drafts.get(place(card));
    if (draft && ![startOf(card), card.fix].includes(draft.text)) return ACTIONS.edit(card);
    dropDraft(place(card));
    drafts.set(place(card), { text: card.fix, seen: card.mark });
    ACTIONS.save(card);
  },
  /** If it is refused, the draft comes back. */
  save(card, confirmed = false) {
    const { text, seen } = drafts.get(place(card));
    click(card, { verdict: "corrected", correction: text }, seen, confirmed);
    dropDraft(place(card));
    move(card, 1);
  },
  discard(card) {
    dropDraft(place(card));
    refusals.delete(place(card));
    goTo(card);
  },
  confirm(card) {
    const { question, click: refused } = refusals.get(place(card));
    if (question === "unchanged") {
      ACTIONS.discard(card);
      if (isCorrection(markOf(card))) ACTIONS.undo(card);
      return ACTIONS.fine(card);
    }
    if (question === "conflict") drafts.get(place(card)).seen = card.mark;
    ACTIONS.save(card, question === "empty" || refused.confirmed);
  },
};

function drawCard(card, element) {
  const part = (selector) => element.querySelector(selector);
  // The server has escaped every text in these two.
  for (const name of ["title", "body"]) {
    const target = part(`.s3e-${name}`);
    if (target.source !== card[name]) target.innerHTML = target.source = card[name];
  }
  const [mark, draft, refusal] = [markOf(card), drafts.get(place(card)), refusals.get(place(card))];
  const state = mark?.verdict ?? (card.approved ? "approved" : "");
  part(".s3e-verdict").dataset.verdict = state;
  part(".s3e-verdict").textContent = `${LABELS[state] ?? ""}${clicksAt(place(card)).length ? " (saving)" : ""}`;
  element.classList.toggle("s3e-current", place(card) === current && !data.readOnly);
  part(".s3e-actions").hidden = data.readOnly;
  part("[data-do=fine]").disabled = part("[data-do=wrong]").disabled = isCorrection(mark);
  part("[data-do=accept]").hidden = card.fix === null || isCorrection(mark);
  part("[data-do=undo]").disabled = !mark;
  part(".s3e-editor").hidden = !draft || data.readOnly;
  if (draft && part("textarea").value !== draft.text) part("textarea").value = draft.text;
  const isAboutDraft = draft && refusal && !refusal.click.undoes && isCorrection(refusal.click.mark);
  const [question, button] = (isAboutDraft && QUESTIONS[refusal.question]) || [];
  part(".s3e-refusal").hidden = !refusal;
  part(".s3e-refusal span").textContent = refusal ? `Not saved. ${refusal.message} ${question ?? ""}` : "";
  part("[data-do=confirm]").hidden = !button;
  part("[data-do=confirm]").textContent = button ?? "";
}

function drawElsewhere() {
  const here = new Set(data.cards.map(place));
  const ofRun = (map) => [...map].filter(([key]) => key.startsWith(placeOf(data.run, "")));
  const typed = ofRun(drafts).filter(([key]) => !here.has(key) && localStorage.getItem(key));
  const lines = ofRun(refusals)
    .filter(([key]) => key !== current)
    .map(([, refusal]) => `Segment ${refusal.click.segment} was not saved. ${refusal.message}`);
  if (undid) lines.push(undid);
  if (inputs.length) lines.push(`Your keys wait for page ${turning?.page ?? data.page}.`);
  if (typed.length) lines.push(`Unsaved draft in segment ${typed.map(([, d]) => d.segment).join(", ")}.`);
  root.querySelector(".s3e-elsewhere").textContent = lines.join("\n");
  root.querySelector(".s3e-elsewhere").hidden = !lines.length;
}

function draw() {
  for (const card of data.cards) drawCard(card, elementOf(card));
  drawElsewhere();
  root.querySelector(".s3e-top").hidden = data.readOnly || !data.cards.length;
  root.querySelector(".s3e-turns").hidden = data.pages < 2;
  root.querySelector("[data-turn='-1']").disabled = data.page === 1;
  root.querySelector("[data-turn='1']").disabled = data.page === data.pages;
  root.querySelector("[data-turn=open]").hidden = data.page === data.openPage;
  root.querySelector(".s3e-turns span").textContent = `Page, of ${data.pages}`;
  const number = root.querySelector("[name=page]");
  number.max = data.pages;
  if (number !== document.activeElement) number.value = turning?.page ?? data.page;
}

/** Elements last as long as their cards are on show, which keeps the focus and the caret. */
function layOut() {
  const list = root.querySelector(".s3e-cards");
  const places = data.cards.map(place).join();
  if (list.places === places) return;
  const template = root.querySelector("template").content.firstElementChild;
  list.places = places;
  list.replaceChildren(
    ...data.cards.map((card) => {
      const element = template.cloneNode(true);
      element.dataset.row = card.row;
      return element;
    }),
  );
  if (!data.cards.some((card) => place(card) === current)) current = firstOpen() && place(firstOpen());
}

const cardAt = (target) => data.cards.find((card) => elementOf(card).contains(target));

function onClick({ target }) {
  const [card, step] = [cardAt(target), target.dataset.turn];
  if (card) current = place(card);
  if (step) inputs.push(() => (step === "open" ? turn(data.openPage, firstOpen) : turnBy(Number(step))));
  if (target.dataset.do) ACTIONS[target.dataset.do](card);
  proceed();
}

/** A widget of Streamlit's would send its old number along with a quick key, and so turn back. */
function onChange({ target }) {
  if (target.name !== "page" || !target.value || !target.reportValidity()) return;
  const page = target.valueAsNumber;
  inputs.push(() => turn(page, firstOpen));
  target.blur();
  proceed();
}

function onFocus({ target }) {
  if (cardAt(target)) current = place(cardAt(target));
  draw();
}

function onInput({ target }) {
  if (target.name === "reviewer") localStorage.setItem("s3e-reviewer", target.value);
  if (!target.matches("textarea")) return;
  const key = place(cardAt(target));
  drafts.get(key).text = target.value;
  refusals.delete(key);
  keepDraft(key);
  draw();
}

const editedCard = () => document.activeElement.matches("textarea") && cardAt(document.activeElement);
const hasModifier = (event) => event.ctrlKey || event.metaKey || event.altKey;

/** Carries out a key, and says whether it is one of ours. */
function press(event) {
  const edited = editedCard();
  if (edited && event.key === "Escape") {
    if (drafts.get(place(edited)).text === startOf(edited)) ACTIONS.discard(edited);
    goTo(edited);
  } else if (edited && event.key === "Enter" && !event.shiftKey) ACTIONS.save(edited);
  else if (edited || hasModifier(event)) return false;
  else {
    // On a keyboard with another script, the key in the same place does it.
    const letter = /^[\0-\x7f]+$/.test(event.key) ? event.key : event.code.replace("Key", "");
    const [action, card] = [KEYS[letter.toLowerCase()], data.cards.find((each) => place(each) === current)];
    if (!action || !card || (event.repeat && !["next", "previous"].includes(action))) return false;
    undid = undefined;
    if (!["edit", "back"].includes(action) && !isInView(elementOf(card))) goTo(card); // nothing is marked unseen
    else {
      ACTIONS[action](card);
      if (action === "fine" || action === "wrong") move(card, 1);
    }
  }
  return true;
}

/** A key that has waited for its page. After an E it is text, which the browser can't type again. */
function replay(event) {
  if (press(event) || !editedCard()) return;
  const text = event.key === "Enter" ? "\n" : event.key;
  if ([...text].length === 1 && !hasModifier(event)) document.execCommand("insertText", false, text);
  else if (text === "Backspace" && !hasModifier(event)) document.execCommand("delete");
  else if (text === "a" && !event.altKey) document.activeElement.select();
  else inputs.length = 0; // the editor stays open, rather than save another text than was meant
}

function onKey(event) {
  if (!root.isConnected || data.readOnly || event.isComposing || MODIFIERS.includes(event.key)) return;
  if (event.target.name === "reviewer" && event.key === "Enter") event.target.blur();
  const isTyping = event.target.matches("textarea, input:not([type=checkbox], [type=radio], [type=range])");
  const isCovered = [...document.querySelectorAll(OVERLAYS)].some((each) => each.checkVisibility());
  if (!editedCard() && (isTyping || isCovered)) return;
  if (turning && !editedCard()) {
    if (!event.repeat) inputs.push(() => replay(event));
    if (event.key === " ") event.preventDefault(); // it would scroll
  } else if (press(event)) event.preventDefault();
  draw();
}

export default function (component) {
  const previous = root;
  [root, data] = [component.parentElement.querySelector(".s3e-desk"), component.data];
  tell = component.setStateValue;
  const watched = [...root.querySelectorAll(".s3e-current")].find(isInView);
  takeAnswers();
  layOut();
  draw();
  // The cards above it may have grown, by a correction or a refusal.
  if (watched?.isConnected && !isInView(watched)) watched.scrollIntoView({ block: "nearest" });
  if (root !== previous) {
    root.querySelector("[name=reviewer]").value = localStorage.getItem("s3e-reviewer") ?? "";
    root.addEventListener("click", onClick);
    root.addEventListener("input", onInput);
    root.addEventListener("change", onChange);
    root.addEventListener("focusin", onFocus);
    document.addEventListener("keydown", onKey);
    send();
  }
  proceed();
}
