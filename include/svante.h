/* Svante: the inner loops of chemical simulation. See svante(7). */
#ifndef SVANTE_H
#define SVANTE_H

#include <svante/array.h>
#include <svante/context.h>
#include <svante/coulomb.h>
#include <svante/dynamics.h>
#include <svante/kinetics.h>
#include <svante/ode.h>
#include <svante/particles.h>

#endif
