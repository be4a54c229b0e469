/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/node.h"

#include "tools/plugins.h"

static void
clear_setting (gpointer setting)
{
  g_free (((Setting *) setting)->value);
}

Node *
node_new (const char *factory, const Request *step, Scope scope)
{
  Node *self = g_new (Node, 1);

  *self = (Node){ factory, step, scope, g_array_new (FALSE, FALSE, sizeof (Setting)) };
  g_array_set_clear_func (self->settings, clear_setting);
  return self;
}

void
node_free (gpointer self)
{
  Node *node = self;

  g_array_unref (node->settings);
  g_free (node->name);
  g_free (node->pad);
  g_free (node);
}

void
node_link (Node *self, const Node *peer, const char *pad)
{
  self->peer = peer;
  self->pad = g_strdup (pad);
}

static Setting *
find (const Node *self, const char *property)
{
  for (guint i = 0; i < self->settings->len; i++)
    if (g_str_equal (g_array_index (self->settings, Setting, i).property, property))
      return &g_array_index (self->settings, Setting, i);
  return NULL;
}

const char *
node_get (const Node *self, const char *property)
{
  const Setting *setting = find (self, property);

  return setting != NULL ? setting->value : NULL;
}

void
node_set (Node *self, const char *property, const char *value)
{
  Setting *old = find (self, property);

  if (value == NULL)
    return;
  if (old == NULL) {
    g_array_append_vals (self->settings, &(Setting){ property, g_strdup (value) }, 1);
    return;
  }
  g_free (old->value);
  old->value = g_strdup (value);
}

static gboolean
takes_flag_for (const Node *self, const char *property)
{
  const Verb *verb = self->step->verb;

  return element_has_property (self->factory, property) &&
      !(g_str_equal (self->factory, verb->factory) &&
          g_strv_contains (verb->hidden_properties, property));
}

void
node_apply (Node *self, Scope scope, const char *const *except)
{
  const GPtrArray *flags = self->step->flags;

  for (guint i = 0; i < flags->len; i++) {
    Flag *flag = flags->pdata[i];

    if (flag->scope != scope || flag->property == NULL ||
        (scope == SCOPE_OPERATION && !takes_flag_for (self, flag->property)) ||
        (except != NULL && g_strv_contains (except, flag->property)))
      continue;
    flag->is_used = TRUE;
    node_set (self, flag->property, flag->overrides_default ? flag->fallback : NULL);
    node_set (self, flag->property, flag->value);
  }
}

gboolean
node_upserts (const Node *self)
{
  return g_strcmp0 (node_get (self, "if-exists"), "upsert") == 0;
}
