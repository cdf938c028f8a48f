import type { RouteObject } from "react-router";

import { DatasetPage } from "./DatasetPage";
import { UploadPage } from "./UploadPage";

export const routes: RouteObject[] = [
  { path: "/", Component: UploadPage },
  { path: "/datasets/:datasetId", Component: DatasetPage },
];
