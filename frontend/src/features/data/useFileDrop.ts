import { useWindowEvent } from "@mantine/hooks";
import { useState } from "react";

import { droppedFiles, type NamedFile } from "./files";

/** Takes files dropped anywhere on the page, and says whether some are being held over it. */
export function useFileDrop(onDrop: (files: NamedFile[]) => void): boolean {
  const [hovering, setHovering] = useState(false);
  useWindowEvent("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    setHovering(true);
  });
  useWindowEvent("dragleave", (event) => event.relatedTarget ?? setHovering(false));
  useWindowEvent("drop", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    setHovering(false);
    void droppedFiles(event.dataTransfer).then(onDrop);
  });
  return hovering;
}
