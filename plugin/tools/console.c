/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Writes with stdio, since g_printerr() turns UTF-8 into question marks under LANG=C. */
#include "tools/console.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "tools/screen.h"

#define ERASE_LINE "\r\033[K"

static gboolean shows_progress;

void
console_clear_progress (void)
{
  if (shows_progress)
    fputs (ERASE_LINE, stderr);
  shows_progress = FALSE;
}

/* Cuts the line to the terminal's width, since a wrapped line could not be erased. */
void
console_show_progress (const char *line)
{
  struct winsize size = { 0 };

  ioctl (STDERR_FILENO, TIOCGWINSZ, &size);
  fprintf (stderr, ERASE_LINE "%.*s", size.ws_col > 0 ? size.ws_col - 1 : G_MAXINT, line);
  shows_progress = TRUE;
}

void
console_say (const char *format, ...)
{
  g_autofree char *message = NULL, *escaped = NULL;
  va_list arguments;

  va_start (arguments, format);
  message = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  escaped = screen_escape (message);
  console_clear_progress ();
  fprintf (stderr, "rowjoin: %s\n", escaped);
}
