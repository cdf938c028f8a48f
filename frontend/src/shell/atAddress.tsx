import { renderToString } from "react-dom/server";
import { MemoryRouter, Route, Routes } from "react-router";

/** For tests: what a hook gives on the page of an analysis, with this query in the address. */
export function atAddress<Value>(search: string, useValue: () => Value): Value {
  const values: Value[] = [];
  function Page() {
    values.push(useValue());
    return null;
  }
  renderToString(
    <MemoryRouter initialEntries={[`/analyses/a1/panels?${search}`]}>
      <Routes>
        <Route path="/analyses/:analysisId/:viewId" element={<Page />} />
      </Routes>
    </MemoryRouter>,
  );
  return values[0]!;
}
