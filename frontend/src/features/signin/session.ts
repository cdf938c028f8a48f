import { api, ApiError, queryClient } from "@/api/client";

const SESSION = api.queryOptions("get", "/api/v1/session");

export function useSession() {
  return api.useQuery("get", "/api/v1/session", undefined, { staleTime: Infinity });
}

export async function refreshSession() {
  // An answer that is still on its way tells of the time before.
  await queryClient.cancelQueries({ queryKey: SESSION.queryKey });
  await queryClient.invalidateQueries({ queryKey: SESSION.queryKey });
}

/** A token may be changed while the page is open. Any request can be the first to find out. */
function noticeRefusal(error: unknown) {
  if (error instanceof ApiError && error.status === 401) void refreshSession();
}

queryClient.getQueryCache().subscribe((event) => {
  if (event.type === "updated" && event.action.type === "error") noticeRefusal(event.action.error);
});
queryClient.getMutationCache().subscribe((event) => {
  if (event.type === "updated" && event.action.type === "error") noticeRefusal(event.action.error);
});
