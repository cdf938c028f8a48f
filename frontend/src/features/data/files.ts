/** A file and its path within what was dropped. For salmon and kallisto the folder names the sample. */
export interface NamedFile {
  path: string;
  file: File;
}

// Reads, alignments and bootstraps lie beside the counts in a pipeline's folder, and are huge.
const NEVER_A_TABLE = /(^|\/)\.|\.(bam|bai|cram|sam|f(ast)?q(\.gz)?|h5|bw|json|log|html|pdf)$/i;

const mayBeTable = ({ path }: NamedFile) => !path.includes("/") || !NEVER_A_TABLE.test(path);

export function chosenFiles(files: File[]): NamedFile[] {
  return files
    .map((file) => ({ path: file.webkitRelativePath || file.name, file }))
    .filter(mayBeTable);
}

export async function droppedFiles(transfer: DataTransfer): Promise<NamedFile[]> {
  const entries = [...transfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (!entries.some((entry) => entry.isDirectory)) return chosenFiles([...transfer.files]);
  return (await Promise.all(entries.map(filesIn))).flat().filter(mayBeTable);
}

async function filesIn(entry: FileSystemEntry): Promise<NamedFile[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((...ends) => (entry as FileSystemFileEntry).file(...ends));
    return [{ path: entry.fullPath.slice(1), file }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const files: NamedFile[] = [];
  for (;;) {
    // A reader hands over a hundred entries at a time.
    const batch = await new Promise<FileSystemEntry[]>((...ends) => reader.readEntries(...ends));
    if (batch.length === 0) return files;
    files.push(...(await Promise.all(batch.map(filesIn))).flat());
  }
}

export function formOf(field: string, files: NamedFile[]): FormData {
  const form = new FormData();
  for (const { path, file } of files) form.append(field, file, path);
  return form;
}
