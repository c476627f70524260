import * as actions from "./actions.js";
import * as annotationView from "./annotation_view.js";
import * as captions from "./captions.js";
import * as header from "./header.js";
import * as imageView from "./image_view.js";
import * as keyboard from "./keyboard.js";
import * as optionsForm from "./options_form.js";
import * as placement from "./placement.js";
import * as pointer from "./pointer.js";
import * as reader from "./reader.js";
import { readToken, startReview } from "./review.js";
import * as sending from "./sending.js";
import * as study from "./study.js";
import * as table from "./table.js";
import * as tabs from "./tabs.js";
import { hasUnsavedChanges } from "./tasks.js";
import * as toolbar from "./toolbar.js";
import * as worklist from "./worklist.js";

const views = [
  header,
  reader,
  worklist,
  study,
  imageView,
  annotationView,
  captions,
  toolbar,
  pointer,
  keyboard,
  tabs,
  table,
  placement,
  optionsForm,
  actions,
  sending,
];
for (const view of views) view.bindView();

addEventListener("beforeunload", (event) => {
  if (hasUnsavedChanges()) event.preventDefault();
});

if (readToken()) startReview();
else header.connectToService();
