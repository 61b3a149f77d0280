/* How a caller's array is described. See svante(7). */
#ifndef SVANTE_ARRAY_H
#define SVANTE_ARRAY_H

typedef enum svante_type {
    SVANTE_DOUBLE = 0,
    SVANTE_FLOAT = 1,
    SVANTE_INT32 = 2,
    SVANTE_INT64 = 3
} svante_type;

typedef enum svante_place {
    SVANTE_HOST = 0,
    SVANTE_DEVICE = 1
} svante_place;

#endif
