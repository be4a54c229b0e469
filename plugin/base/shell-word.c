/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/shell-word.h"

#include <string.h>

#define PLAIN_IN_SHELL G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+=.,/:@%"

char *
gst_row_quote_for_shell (const char *word)
{
  return word[strspn (word, PLAIN_IN_SHELL)] != '\0' ? g_shell_quote (word)
                                                     : g_strdup (word);
}
