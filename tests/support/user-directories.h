/* Runs tests that write to the user's configuration or cache directory. */
#pragma once

/* Points both directories to a new temporary one. Call it before anything reads them. Unlike
 * G_TEST_OPTION_ISOLATE_DIRS, it leaks no memory, so leak detection can stay on. */
void create_user_directories (void);

void remove_user_directories (void);
