// The browser's half of desk.py. Clicks and drafts lie in localStorage until the server has
// stored them, so they outlive a rerun, a turned page, a reload and a closed tab.

const KEYS = { f: "fine", w: "wrong", e: "edit", a: "accept", u: "back", n: "next", p: "previous" };
const LABELS = { fine: "Fine", wrong: "Wrong", corrected: "Corrected", approved: "Approved unread" };
const QUESTIONS = {
  empty: ["Should the translation be empty?", "Save it empty"],
  unchanged: ["Is it fine as it is?", "Mark it Fine"],
  conflict: ["Should yours replace that?", "Save mine"],
};
const RESEND_MS = 5000;
const UNDO_STEPS = 100;
const OVERLAYS = "[data-testid=stPopoverBody], [role=dialog], [role=listbox], [role=menu]";

const stored = (prefix) =>
  Object.keys(localStorage)
    .filter((key) => key.startsWith(prefix))
    .map((key) => [key, JSON.parse(localStorage.getItem(key))]);

let waiting = stored("s3e-click:").map(([, click]) => click).sort((a, b) => a.at - b.at);
const drafts = new Map(stored("s3e-draft:")); // by place: {text, seen, segment}
const refusals = new Map(); // by place: {message, question, click}
const undone = new Map(); // by place: a correction, which Edit offers again
// What this tab did, latest last: {id, run, row, segment, before, after, pager, page}
const actions = JSON.parse(sessionStorage.getItem("s3e-actions")) ?? [];
let root, data, tell, timer, shown, current, turned, sought, undid;

const placeOf = (run, row) => `s3e-draft:${run.digest}:${run.name}:${row}`;
const place = (card) => placeOf(data.run, card.row);
const elementOf = (card) => root.querySelector(`[data-row="${card.row}"]`);
const clicksOn = (card) => waiting.filter((click) => placeOf(click.run, click.row) === place(card));
const isCorrection = (mark) => mark?.verdict === "corrected";
const startOf = (card) => markOf(card)?.correction ?? card.translation;

/** The mark as the reviewer sees it: a verdict shows at once, a correction once it is accepted. */
function markOf(card) {
  const last = clicksOn(card).findLast((click) => !isCorrection(click.mark));
  return last ? last.mark : card.mark;
}

function send(patience = RESEND_MS) {
  clearTimeout(timer);
  if (!waiting.length || !root.isConnected) return;
  tell("clicks", { waiting, sent: Date.now() });
  timer = setTimeout(() => send(2 * patience), patience);
}

function submit(card, mark, seen, more) {
  const at = Math.max(Date.now(), (waiting.at(-1)?.at ?? 0) + 1);
  const id = `${at}-${Math.random().toString(36).slice(2)}`;
  const by = localStorage.getItem("s3e-reviewer");
  const entry = { id, at, run: data.run, row: card.row, segment: card.id, mark, seen, by, ...more };
  waiting = [...waiting, entry];
  refusals.delete(place(card));
  send();
  localStorage.setItem(`s3e-click:${id}`, JSON.stringify(entry));
  return id;
}

function click(card, mark, seen = markOf(card), confirmed = false) {
  const before = markOf(card);
  record(card, before, mark, submit(card, mark, seen, { confirmed }));
}

function record(card, before, after, id) {
  const { run, pager, page } = data;
  actions.push({ id, run, row: card.row, segment: card.id, before, after, pager, page });
  undid = undefined;
  keepActions();
}

const keepActions = () => sessionStorage.setItem("s3e-actions", JSON.stringify(actions.slice(-UNDO_STEPS)));

function forget(isIt) {
  const at = actions.findLastIndex(isIt);
  const [action] = at < 0 ? [] : actions.splice(at, 1);
  keepActions();
  return action;
}

/** Gives the latest action's segment the mark that it had before, and shows its card. */
function undoLatest() {
  const action = forget(({ run, pager }) => placeOf(run, "") === placeOf(data.run, "") && pager === data.pager);
  undid = action ? `Undone: your last action, on segment ${action.segment}.` : "There is nothing to undo.";
  if (!action) return;
  const { row, segment, before, after } = action;
  const card = data.cards.find((each) => each.row === row);
  const restore = (mark, seen) => submit({ row, id: segment }, mark, seen, { confirmed: true, restores: true });
  if (isCorrection(after)) undone.set(place({ row }), after.correction);
  if (isCorrection(after) && before && !isCorrection(before)) {
    restore(null, after); // no verdict replaces a correction
    restore(before, null);
  } else if (action.id) restore(before, after);
  if (card) goTo(card);
  else if (action.page !== data.page) turn("sought", action.page, row);
}

/** Another tab may have stored a draft of its own for the segment, which then stays. */
function dropDraft(key) {
  if (JSON.parse(localStorage.getItem(key))?.text === drafts.get(key)?.text) {
    localStorage.removeItem(key);
  }
  drafts.delete(key);
}

/** Gives the card whose correction has just been answered, if the reviewer is still on it. */
function takeAnswers() {
  let answered;
  for (const entry of waiting.filter(({ id }) => id in data.answers)) {
    const [key, answer] = [placeOf(entry.run, entry.row), data.answers[entry.id]];
    if (answer.message) {
      refusals.set(key, { ...answer, click: entry });
      forget(({ id }) => id === entry.id);
    } else if (isCorrection(entry.mark) && drafts.get(key)?.text === entry.mark.correction) dropDraft(key);
    if (isCorrection(entry.mark) && !entry.restores && entry.row === current) {
      answered = data.cards.find((card) => place(card) === key);
    }
    localStorage.removeItem(`s3e-click:${entry.id}`);
  }
  waiting = waiting.filter(({ id }) => !(id in data.answers));
  return answered;
}

function goTo(card) {
  current = card.row;
  draw();
  elementOf(card).focus({ preventScroll: true });
  elementOf(card).scrollIntoView({ block: "nearest" });
}

/** `step` is 1, -1, "open", or "sought" for a `row` on that `page`. */
function turn(step, page = step === "open" ? data.openPage : data.page + Number(step), row = undefined) {
  if (page < 1 || page > data.pages) return;
  [current, turned, sought] = [undefined, step, row]; // no key may mark a card that nobody has seen yet
  tell("turn", { page, sent: Date.now() });
}

function isInView(card) {
  const { top, bottom } = elementOf(card).getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

function move(card, step) {
  const neighbour = data.cards[data.cards.indexOf(card) + step];
  goTo(neighbour ?? card);
  if (!neighbour) turn(step);
}

function judge(card, verdict) {
  if (isCorrection(markOf(card))) return record(card); // it changes nothing, so neither may U
  if (drafts.get(place(card))?.text === startOf(card)) dropDraft(place(card));
  click(card, { verdict, correction: null });
  const draft = drafts.get(place(card));
  if (draft) draft.seen = markOf(card);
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
    if (!drafts.has(place(card))) drafts.set(place(card), { text, seen: markOf(card), segment: card.id });
    draw();
    elementOf(card).querySelector("textarea").focus();
  },
  /** By way of a draft, which stays in the editor if it is refused. One that was typed stays too. */
  accept(card) {
    if (card.fix === null || isCorrection(markOf(card))) return;
    const draft = drafts.get(place(card));
    if (draft && ![startOf(card), card.fix].includes(draft.text)) return ACTIONS.edit(card);
    if (clicksOn(card).some(({ mark }) => isCorrection(mark))) return;
    drafts.set(place(card), { text: card.fix, seen: markOf(card), segment: card.id });
    ACTIONS.save(card);
  },
  save(card, confirmed = false) {
    const { text, seen } = drafts.get(place(card));
    click(card, { verdict: "corrected", correction: text }, seen, confirmed);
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
    elementOf(card).focus();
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
  const isSaving = clicksOn(card).some((entry) => isCorrection(entry.mark));
  part(".s3e-verdict").dataset.verdict = state;
  part(".s3e-verdict").textContent = `${LABELS[state] ?? ""}${clicksOn(card).length ? " (saving)" : ""}`;
  element.classList.toggle("s3e-current", card.row === current && !data.readOnly);
  part(".s3e-actions").hidden = data.readOnly;
  part("[data-do=fine]").disabled = part("[data-do=wrong]").disabled = isCorrection(mark);
  part("[data-do=accept]").hidden = card.fix === null || isCorrection(mark);
  part("[data-do=undo]").disabled = !mark;
  part(".s3e-editor").hidden = !draft || data.readOnly;
  part("textarea").readOnly = part("[data-do=save]").disabled = isSaving;
  if (draft && part("textarea").value !== draft.text) part("textarea").value = draft.text;
  const [question, button] = (draft && isCorrection(refusal?.click.mark) && QUESTIONS[refusal.question]) || [];
  part(".s3e-refusal").hidden = !refusal;
  part(".s3e-refusal span").textContent = refusal ? `Not saved. ${refusal.message} ${question ?? ""}` : "";
  part("[data-do=confirm]").hidden = !button;
  part("[data-do=confirm]").textContent = button ?? "";
}

function drawElsewhere() {
  const here = new Set(data.cards.map(place));
  const isAway = ([key]) => key.startsWith(placeOf(data.run, "")) && !here.has(key);
  const typed = [...drafts].filter(isAway).filter(([key]) => localStorage.getItem(key));
  const lines = [...refusals]
    .filter(isAway)
    .map(([, refusal]) => `Segment ${refusal.click.segment} was not saved. ${refusal.message}`);
  if (undid) lines.push(undid);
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
  if (shown !== places) current = (data.cards.find((card) => !markOf(card)) ?? data.cards[0])?.row;
  shown = places;
  const [open, found] = [current, sought].map((wanted) => data.cards.find(({ row }) => row === wanted));
  if (turned && open) goTo(isNaN(turned) ? (found ?? open) : data.cards.at(turned > 0 ? 0 : -1));
  turned = undefined;
}

const cardAt = (target) => data.cards.find((card) => elementOf(card).contains(target));

function onClick({ target }) {
  const card = cardAt(target);
  if (card && !turned) current = card.row;
  if (target.dataset.turn) turn(target.dataset.turn);
  if (target.dataset.do) ACTIONS[target.dataset.do](card);
  draw();
}

function onInput({ target }) {
  if (target.name === "reviewer") return localStorage.setItem("s3e-reviewer", target.value);
  const key = place(cardAt(target));
  drafts.get(key).text = target.value;
  refusals.delete(key);
  localStorage.setItem(key, JSON.stringify(drafts.get(key)));
  draw();
}

function onKey(event) {
  if (!root.isConnected || data.readOnly || event.isComposing) return;
  const edited = event.target.matches("textarea") && cardAt(event.target);
  if (edited && event.key === "Escape") {
    if (event.target.value === startOf(edited)) ACTIONS.discard(edited);
    goTo(edited);
  } else if (edited && event.key === "Enter" && !event.shiftKey) {
    event.preventDefault();
    if (!event.target.readOnly) ACTIONS.save(edited);
    draw();
  }
  if (event.target.name === "reviewer" && event.key === "Enter") event.target.blur();
  if ([...document.querySelectorAll(OVERLAYS)].some((each) => each.checkVisibility())) return;
  const isTyping = event.target.matches("textarea, input:not([type=checkbox], [type=radio], [type=range])");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  // On a keyboard with another script, the key in the same place does it.
  const letter = /^[\0-\x7f]+$/.test(event.key) ? event.key : event.code.replace("Key", "");
  const [action, card] = [KEYS[letter.toLowerCase()], data.cards.find(({ row }) => row === current)];
  if (!action || !card || (event.repeat && !["next", "previous"].includes(action))) return;
  event.preventDefault();
  if (!["edit", "back"].includes(action) && !isInView(card)) return goTo(card); // nothing is marked unseen
  undid = undefined;
  ACTIONS[action](card);
  if (action === "fine" || action === "wrong") move(card, 1);
  draw();
}

export default function (component) {
  const previous = root;
  [root, data] = [component.parentElement.querySelector(".s3e-desk"), component.data];
  tell = component.setStateValue;
  const answered = takeAnswers();
  layOut();
  draw();
  if (answered && !refusals.has(place(answered))) move(answered, 1);
  if (root !== previous) {
    root.querySelector("[name=reviewer]").value = localStorage.getItem("s3e-reviewer") ?? "";
    root.addEventListener("click", onClick);
    root.addEventListener("input", onInput);
    root.addEventListener("focusin", ({ target }) => onClick({ target: target.closest(".s3e-card") ?? root }));
    document.addEventListener("keydown", onKey);
    send();
  }
}
