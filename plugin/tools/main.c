/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* rowjoin: joins, compares, stacks, sorts, filters and shows rows with the plugin's
 * elements. */
#include <fcntl.h>
#include <gio/gio.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/error.h"
#include "base/machine.h"
#include "stream/parallel-map.h"
#include "tools/console.h"
#include "tools/help.h"
#include "tools/launch-line.h"
#include "tools/plugins.h"
#include "tools/run.h"
#include "tools/server-join.h"
#include "tools/table-list.h"
#include "tools/wording.h"

#define EXIT_MISUSE 2
#define EXIT_DIFFERENT 3

static gboolean
print (const char *text, const char *end, GError **error)
{
  return (printf ("%s%s", text, end) >= 0 && fflush (stdout) == 0) ||
      gst_row_fail_errno (error, "Cannot write", "standard output");
}

static gboolean
explain (const Plan *plan, const Request *request, GError **error)
{
  gboolean lacks_password;
  g_autofree char *line = launch_line_new (plan, &lacks_password, error);

  if (line == NULL)
    return FALSE;
  if (lacks_password && !request_is_on (request, "quiet"))
    console_say (
        "warning: the line leaves out the password, a token, or a URL's login and query.\n"
        "Give a database's password in the environment or in its password file, "
        "and add the others by hand.");
  if (request_get (request, "threads") != NULL)
    printf (GST_ROW_THREADS_VARIABLE "=%u ", gst_row_count_threads ());
  return print (line, "\n", error);
}

/* Dies of SIGPIPE, as Unix filters do, unless that would hide the loss of another
 * output. */
static void
yield_to_closed_pipe (const Plan *plan, const Request *request, GError **error)
{
  if (plan->sinks->len > 1 || request_get (request, "report") != NULL) {
    g_prefix_error (error, "no output file is kept. ");
    return;
  }
  signal (SIGPIPE, SIG_DFL);
  raise (SIGPIPE);
}

static gboolean
run (Plan *plan, const Request *request, Outcome *outcome, GError **error)
{
  return plan->is_viewed ? request->verb->view.run (plan, request, outcome, error)
                         : run_plan (plan, request, outcome, error);
}

static gboolean
run_on_server (const Plan *on_server, Plan *streaming, const Request *request,
    Outcome *outcome, GError **error)
{
  g_autoptr (GError) cause = NULL;

  if (run_plan (on_server, request, outcome, error) || !outcome->is_declined)
    return *error == NULL;
  cause = g_steal_pointer (error);
  if (!request_is_on (request, "quiet"))
    console_say (
        "warning: %s\nThe rows pass through this machine instead.", cause->message);
  return run (streaming, request, outcome, error);
}

static gboolean
serve (const Request *request, Outcome *outcome, GError **error)
{
  const char *threads = request_get (request, "threads");
  g_autofree char *help = NULL, *database = NULL;
  g_autoptr (Plan) plan = NULL, on_server = NULL;
  g_autoptr (GError) failure = NULL;

  if (request_asks_for_help (request)) {
    help = request_is_on (request, "help-all") ? help_new_full (request)
                                               : help_new_brief (request);
    return print (help, "", error);
  }
  if (request_is_on (request, "version"))
    return print (PACKAGE " " VERSION, "\n", error);

  if (threads != NULL && !gst_row_set_threads (threads, "--threads", error))
    return FALSE;
  if ((database = table_list_find_uri (request)) != NULL)
    return table_list_show (request, database, error);
  if ((plan = plan_new (request, &failure)) == NULL) {
    g_propagate_error (error, wording_reword (request, failure, NULL));
    return FALSE;
  }
  on_server = server_join_plan (plan);
  if (request_is_on (request, "explain"))
    return explain (on_server != NULL ? on_server : plan, request, error);
  if (gst_row_machine_prepare (error) &&
      (on_server != NULL ? run_on_server (on_server, plan, request, outcome, error)
                         : run (plan, request, outcome, error)))
    return TRUE;
  if (g_error_matches (*error, G_IO_ERROR, G_IO_ERROR_BROKEN_PIPE))
    yield_to_closed_pipe (plan, request, error);
  return FALSE;
}

/* Opens /dev/null on closed standard descriptors, so that no later file gets their
 * numbers. The access mode is the wrong one on purpose, so that using them still
 * fails. */
static void
reserve_closed_streams (void)
{
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
    if (fcntl (fd, F_GETFD) < 0)
      open ("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

int
main (int argc, char **argv)
{
  g_auto (Request) request = { NULL };
  g_auto (Outcome) outcome = { NULL };
  g_autoptr (GError) error = NULL;

  reserve_closed_streams ();
  if (plugins_start (&error) && request_parse (&request, argv + MIN (argc, 1), &error) &&
      serve (&request, &outcome, &error))
    return request_is_on (&request, "exit-code") && outcome.stats != NULL &&
            request.verb->statistics.differ (outcome.stats)
        ? EXIT_DIFFERENT
        : EXIT_SUCCESS;

  console_say ("%s", error->message);
  return g_error_matches (error, GST_ROW_ERROR, GST_ROW_ERROR_SETTINGS) ? EXIT_MISUSE
                                                                        : EXIT_FAILURE;
}
