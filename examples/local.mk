# One by one, since the folder of the same name in a build has objects.
EXTRA_DIST += \
	examples/README.md \
	examples/bn-nanotube.xyz \
	examples/chain.c \
	examples/electrolyte-mpi.c \
	examples/flame.c \
	examples/hydrogen.yaml \
	examples/lorenz.ode \
	examples/mixing-layer.f90 \
	examples/morse.c \
	examples/pore.data \
	examples/reaction-diffusion.c \
	examples/robertson.ode
