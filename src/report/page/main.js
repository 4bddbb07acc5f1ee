// The files of this folder are joined into one script, so this waits until all have run.

addEventListener("DOMContentLoaded", () => {
  const report = JSON.parse(document.getElementById("report")?.textContent ?? "");
  /** @type {Record<string, (report: any) => void>} */
  const pages = {
    run: showJob,
    estimate: showJob,
    collective: showCollective,
    sweep: showSweep,
    search: showSearch,
    topology: showTopology,
    mxu: showMxu,
  };
  document.title = `tpuslice ${report.command} ${report.job ?? ""}`;
  pages[report.command](report);
  if (report.scene?.left_out?.length) card("Left out", "", ...report.scene.left_out.map(remark));
});
