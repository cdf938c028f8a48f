import type { RouteObject } from "react-router";

import { Simulate } from "./Simulate";

export const routes: RouteObject[] = [{ path: "/simulate", Component: Simulate }];
