/* Svante: the inner loops of chemical simulation. See svante(7). */
#ifndef SVANTE_H
#define SVANTE_H

/* Of these headers; svante_version gives that of the library. */
#define SVANTE_VERSION_MAJOR 1
#define SVANTE_VERSION_MINOR 0
#define SVANTE_VERSION_PATCH 0

#include <svante/array.h>
#include <svante/context.h>
#include <svante/coulomb.h>
#include <svante/dynamics.h>
#include <svante/kinetics.h>
#include <svante/ode.h>
#include <svante/particles.h>

#endif
