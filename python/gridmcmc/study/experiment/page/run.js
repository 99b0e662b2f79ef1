"use strict";
// Runs a task from its first screen to the save. A task has:
//   plan(shuffle, parameters): one participant's steps, as plain data that survives a reload
//   instructions(steps): a jsPsych trial
//   trials(steps, index): the jsPsych trials of one step, of which one gives a row with `task`

const PROLIFIC_PARAMETERS = ["PROLIFIC_PID", "STUDY_ID", "SESSION_ID"];
const GAP_MS = 150;

function launch(task) {
  const refuse = (cause) => {
    const text = `The study cannot start: ${cause} Please tell the researcher.`;
    document.body.replaceChildren(element("p", { id: "loading", role: "alert" }, text));
  };
  const start = (parameters) => run(task, parameters).catch((error) => refuse(error.message));
  if (!window.initJsPsych) refuse("jsPsych did not load, or failed its integrity check.");
  else if (study.save !== "jatos") start(Object.fromEntries(new URLSearchParams(location.search)));
  else if (!window.jatos) refuse("it must be opened through its JATOS study link.");
  // JATOS redirects the study link, and the page's own address has lost its parameters.
  else jatos.onLoad(() => start(jatos.urlQueryParameters ?? {}));
}

async function run(task, parameters) {
  const given = PROLIFIC_PARAMETERS.filter((name) => parameters[name]);
  const prolific = Object.fromEntries(given.map((name) => [name, parameters[name]]));
  const jsPsych = initJsPsych({ default_iti: GAP_MS, use_webaudio: false });
  let progress = {
    participant: randomId(),
    steps: task.plan(jsPsych.randomization.shuffle, parameters),
    rows: [],
  };

  const watching = new AbortController();
  const backup = new Backup(JSON.stringify([study.id, prolific, parameters.condition]), () => {
    watching.abort();
    jsPsych.pauseExperiment();
    sayTakenOver(progress);
  });
  const earlier = backup.read();
  const resumed = Boolean(earlier?.steps) && (!earlier.rows.length || (await wantsToResume(earlier)));
  if (resumed) progress = earlier;
  // The plan is stored before anything is shown, so that a reload cannot draw another condition.
  if (!backup.write(progress)) return;
  const { participant, steps, rows } = progress;

  const { signal } = watching;
  addEventListener("storage", () => backup.check(), { signal });
  addEventListener("beforeunload", (event) => rows.length && event.preventDefault(), { signal });
  const keep = (row) => {
    if (!row.task) return;
    rows.push({ ...row, participant, ...prolific });
    backup.write(progress);
  };
  const confirm = () => {
    watching.abort();
    backup.clear();
  };

  const timeline = [];
  if (study.consent.length && !rows.length) {
    timeline.push(message("Before you begin", study.consent, "I agree"));
  }
  if (rows.length < steps.length) timeline.push(task.instructions(steps));
  for (let index = rows.length; index < steps.length; index++) {
    const data = { resumed: resumed && index === rows.length };
    timeline.push({ timeline: task.trials(steps, index), data, on_finish: keep });
  }
  const save = study.save === "jatos" ? saveToJatos : saveByDownload;
  timeline.push(trialOf("save", (display) => save(display, progress, confirm)));
  document.body.replaceChildren();
  await jsPsych.run(timeline);
}

// On a shared computer, the answers may be somebody else's.
function wantsToResume(earlier) {
  return new Promise((answer) => {
    const startAgain = () => {
      download(earlier);
      answer(false);
    };
    show(
      blankPage(),
      "Welcome back",
      [`This browser holds ${earlier.rows.length} of ${earlier.steps.length} answers, not yet saved.`],
      button("Continue", () => answer(true)),
      button("They are not mine: download them and start", startAgain),
    );
  });
}

function sayTakenOver(progress) {
  const advice = "Please go on there, and close this tab. If you have finished there, you are done.";
  const copy = button("Download this tab's answers", () => download(progress));
  show(
    blankPage(),
    "This study was opened in another tab",
    [advice],
    button("Use this tab instead", () => location.reload()),
    ...(progress.rows.length ? [copy] : []),
  );
}
