// `/?studyUID=`: lists a study's images from the PACS, and opens one.

import { analyseNewImage } from "./analysis.js";
import * as api from "./api.js";
import { showError, showInfo, state, watch } from "./state.js";
import { openImage } from "./tasks.js";
import { renderHeading, renderItem } from "./worklist.js";

const POST = { method: "POST" };

function openInstance(studyPath, { series_instance_uid: series, sop_instance_uid: instance }) {
  const path = `${studyPath}/series/${encodeURIComponent(series)}/instances/${encodeURIComponent(instance)}`;
  const fetchImage = async () => ({
    file: await api.fetchFile(path, `${instance}.dcm`, POST),
    load: analyseNewImage,
  });
  return openImage(fetchImage, { worklistId: instance });
}

async function openStudy(studyUid) {
  const studyPath = `v1/pacs/studies/${encodeURIComponent(studyUid)}`;
  try {
    const study = await api.fetchJson(studyPath, POST);
    const heading = [study.patient_name || study.patient_id, study.study_date, study.description];
    renderHeading(heading.filter(Boolean).join("\n") || "Study");
    for (const image of study.images) {
      const { modality, series_number, instance_number } = image;
      renderItem(image.sop_instance_uid, {
        title: image.description || modality,
        details: [`${modality}, series ${series_number ?? "?"}, image ${instance_number ?? "?"}`],
        onclick: () => openInstance(studyPath, image),
      });
    }
    if (study.images.length === 0) showInfo("This study has no radiograph or ultrasound image.");
    else if (!state.file) await openInstance(studyPath, study.images[0]);
  } catch (error) {
    showError(error, () => openStudy(studyUid));
  }
}

/** The study opens once the service has responded, which may need the API key first. */
export function bindView() {
  const studyUid = new URLSearchParams(location.search).get("studyUID")?.trim();
  watch(
    () => [Boolean(state.catalogue)],
    () => studyUid && state.catalogue && openStudy(studyUid),
  );
}
