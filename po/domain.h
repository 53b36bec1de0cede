#pragma once

/* Tells gettext where the translations are, and returns that directory. Those that an installer
 * puts among the user's data come before the system's. */
const char *mr_bind_text_domain (void);
