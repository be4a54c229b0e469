/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/unwinder.h"

#include <dlfcn.h>
#include <link.h>

#define THROW "_Unwind_RaiseException"
#define N_RESERVED_SLOTS 3

/* Looks in the library's table of calls, since the order of loading does not tell what a
 * lazy library has bound. */
static gboolean
is_bound_to (void *library, const void *function)
{
  struct link_map *map;
  void *const *slots = NULL;
  gsize n_calls = 0;

  if (dlinfo (library, RTLD_DI_LINKMAP, (void *) &map) != 0)
    return FALSE;
  for (const ElfW (Dyn) *entry = map->l_ld; entry->d_tag != DT_NULL; entry++) {
    if (entry->d_tag == DT_PLTGOT)
      slots = GSIZE_TO_POINTER (entry->d_un.d_ptr);
    else if (entry->d_tag == DT_PLTRELSZ)
      n_calls = entry->d_un.d_val / sizeof (ElfW (Rela));
  }
  for (gsize i = 0; slots != NULL && i < n_calls; i++)
    if (slots[N_RESERVED_SLOTS + i] == function)
      return TRUE;
  return FALSE;
}

gboolean
gst_row_unwinder_is_displaced (void)
{
  void *runtime = dlopen ("libstdc++.so.6", RTLD_LAZY | RTLD_NOLOAD);
  const void *own, *global;
  gboolean is_displaced;

  if (runtime == NULL)
    return FALSE;
  own = dlsym (runtime, THROW);
  global = dlsym (RTLD_DEFAULT, THROW);
  is_displaced = global != NULL && global != own && is_bound_to (runtime, own);
  dlclose (runtime);
  return is_displaced;
}
