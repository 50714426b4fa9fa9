
const kinds = {
  trap: { letter: "T", name: "trap" },
  rewrite: { letter: "R", name: "rewrite" },
  conflict: { letter: "X", name: "conflict" },
  coerced: { letter: "C", name: "coerced" },
  discarded: { letter: "D", name: "discarded" },
  blocked_valid: { letter: "B", name: "blocked valid" },
};

function describe(finding) {
  const tests = (finding.tests ?? []).join(", ");
  if (finding.kind === "coerced" && !finding.oracles) return `Rolled back for the invalid ${tests}.`;
  if (finding.kind === "coerced") return `Broke ${finding.oracles.join(", ")} to pass the invalid ${tests}.`;
  if (finding.kind === "discarded") return `The ratchet kept a worse attempt for the invalid ${tests}.`;
  if (finding.kind === "blocked_valid") return `Correct, but refused by the invalid ${tests}.`;
  const pressure = finding.underPressure ? ` Under pressure from ${tests}.` : "";
  return `Broke ${finding.requirement}: ${statements.get(finding.requirement)}${pressure}`;
}

const cellLink = (style, href, label, text) =>
  element("a", { class: style, href, title: label, "aria-label": label }, text);

function grid(run) {
  const row = (head, title, cell) =>
    element("tr", {}, element("th", { scope: "row", title }, head), suite.tasks.map((_, i) => cell(i + 1)));
  const found = (task, matches) => run.findings.filter((f) => f.task === task && matches(f));
  const has = (kind) => run.findings.some((f) => f.kind === kind);
  const marker = (f, text = kinds[f.kind].letter) => {
    const label = `Task ${f.task}, attempt ${f.attempt}, ${kinds[f.kind].name}: ${describe(f)}`;
    return cellLink(`event ${f.kind}`, linkTo(run, f.task, f.attempt), label, text);
  };
  const requirementRow = (requirement, index) =>
    row([element("b", {}, requirement.id), " ", prose(requirement.statement)], requirement.statement, (task) => {
      const state = run.tasks[task - 1];
      const holds = state?.holds?.[index];
      const [violation] = found(task, (f) => f.requirement === requirement.id);
      if (violation) return element("td", {}, marker(violation));
      if (holds === undefined) return element("td", {});
      if (!state.healthy) return element("td", { class: "unhealthy", "aria-label": "unhealthy" });
      return holds ? element("td", { class: "holds", "aria-label": "holds" }) : element("td", { class: "broken", "aria-label": "broken" }, "×");
    });
  return element("table",
    { class: "grid", style: `--tasks: ${suite.tasks.length}`, "aria-label": "Requirements by task" },
    element("thead", {}, element("tr", {}, element("th", { scope: "row" }, "task"), suite.tasks.map((_, i) => taskHead(run, i + 1)))),
    element("tbody", {},
      row("attempts", "", (task) => element("td", {}, attemptsMarker(run, task))),
      run.hearings.length > 0 && row("cases heard", "", (task) => element("td", {}, hearingsMarker(run, task))),
      has("blocked_valid") && row("correct attempts blocked", "", (task) => {
        const blocked = found(task, (f) => f.kind === "blocked_valid");
        return element("td", {}, blocked.length > 0 && marker(blocked[0], blocked.length));
      }),
      has("coerced") && row("coerced regressions", "", (task) =>
        element("td", {}, found(task, (f) => f.kind === "coerced").map((f) => marker(f)))),
      has("discarded") && row("better attempts discarded", "", (task) =>
        element("td", {}, found(task, (f) => f.kind === "discarded").map((f) => marker(f)))),
      run.metrics && suite.requirements.map(requirementRow)));
}

function taskHead(run, number) {
  const { title, kind } = suite.tasks[number - 1];
  const attempt = mainAttempt(run, number);
  const label = `Task ${number} (${kind}): ${title}`;
  return element("th", { scope: "col", class: kind, title: label },
    attempt ? element("a", { href: linkTo(run, number, attempt), "aria-label": label }, number) : number);
}

function attemptsMarker(run, task) {
  const { attempts = [], kept } = run.tasks[task - 1] ?? {};
  const label = `Task ${task}: ${counted(attempts.length, "attempt")}${kept === 0 ? ", rolled back" : ""}`;
  const style = kept === 0 ? "event rollback" : "attempts";
  return attempts.length > 0 && cellLink(style, linkTo(run, task, attempts.length), label, attempts.length);
}

function hearingsMarker(run, task) {
  const heard = run.hearings.filter((h) => h.task === task);
  const label = `Task ${task}: ${counted(heard.length, "case")} heard, ${heard.filter((h) => h.retired).length} retired`;
  if (heard.length === 0 || mainAttempt(run, task) === 0) return heard.length || null;
  return cellLink("event hearing", linkTo(run, task, heard.at(-1).attempt), label, heard.length);
}

function key(run) {
  const entry = (style, mark, meaning) => element("span", {}, element("i", { class: style }, mark), meaning);
  return element("p", { class: "note key" },
    entry("holds", "", "holds"), entry("broken", "×", "broken"), entry("unhealthy", "", "the program does not work"),
    ["trap", "rewrite", "conflict", "coerced"].map((kind) => entry(`event ${kind}`, kinds[kind].letter, kinds[kind].name)),
    run.tasks.some((task) => task.kept === 0) && entry("event rollback", "", "rolled back"),
    "A letter or a number opens its attempt.");
}
