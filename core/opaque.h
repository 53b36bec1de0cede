/* Typed access to storage whose type is known only to a higher layer. */
#pragma once

/* Returns `bytes`, an array member of the struct `Storage`, as a pointer to `Type`. A type that is
 * too large or too strictly aligned for it does not compile.
 * NOLINTBEGIN(bugprone-macro-parentheses) */
#define MR_FITS_IN(Type, Storage, bytes)                                                           \
  (sizeof (Type) <= sizeof (bytes) && __alignof__(Type) <= __alignof__(Storage))
#define MR_BYTES_AS(Type, Storage, bytes)                                                          \
  ((Type *) ((bytes) + 0 * sizeof (char[MR_FITS_IN (Type, Storage, bytes) ? 1 : -1])))
/* NOLINTEND(bugprone-macro-parentheses) */
