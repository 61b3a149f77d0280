/* The C library's allocator, with a count of blocks and one planned refusal.
 * Both concern only calls from Svante, libyaml and the C library: FFTW, OpenMP
 * and the CUDA runtime answer a refusal by ending the process. */
#ifndef SVANTE_TESTS_HEAP_H
#define SVANTE_TESTS_HEAP_H

#include <stdbool.h>
#include <stdint.h>

/* On the calling thread, refuses the nth allocation from now, counted from 0;
 * none if n is negative. */
void heap_watch(int64_t n);

bool heap_has_refused(void);

/* Returns how many of the blocks that were made since are still held. */
int heap_stop_watching(void);

#endif
