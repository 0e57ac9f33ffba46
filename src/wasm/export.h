#ifndef LW_EXPORT_H
#define LW_EXPORT_H

/* Names a function that JavaScript calls. js/lib/exports.ts declares the same ones. */
#define EXPORT(name) __attribute__((export_name(#name))) name

#endif
