"""An ASE calculator for the Coulomb interaction, over libsvante and ctypes.

    atoms.set_initial_charges(...)
    atoms.calc = Coulomb(accuracy=1e-6)

It takes any cell and any periodic axes. See relax-salt.py for a whole program.
"""

# Most of ASE has no annotations.
# mypy: allow-untyped-calls

import ctypes
import weakref
from collections.abc import Sequence
from ctypes import POINTER, c_char_p, c_double, c_int, c_int64, c_uint, c_void_p

import numpy as np
from ase import Atoms, units
from ase.calculators.calculator import CalculationFailed, Calculator, all_changes
from numpy.typing import ArrayLike, NDArray

# These values of svante.h never change.
DOUBLE, HOST, OVERWRITE = 0, 0, 0
POSITION, CHARGE, FORCE, ENERGY, VIRIAL = 1, 2, 6, 10, 11
OUTPUT_FORCE, OUTPUT_ENERGY, OUTPUT_VIRIAL = 1, 16, 32

DOUBLES = np.ctypeslib.ndpointer(np.float64, flags="C_CONTIGUOUS")
ARRAY = (DOUBLES, c_int, c_int, c_int64, c_int64)  # with its type, place and strides
ARGUMENTS = {
    "context_create": (POINTER(c_void_p),),
    "context_destroy": (c_void_p,),
    "context_message": (c_void_p,),
    "context_set_device": (c_void_p, c_char_p),
    "particles_create": (c_void_p, c_int64, POINTER(c_void_p)),
    "particles_destroy": (c_void_p,),
    "particles_set_count": (c_void_p, c_int64),
    "particles_set_cell": (c_void_p, DOUBLES, c_uint),
    "particles_set": (c_void_p, c_int, *ARRAY),
    "particles_get": (c_void_p, c_int, *ARRAY, c_int),
    "particles_clear": (c_void_p, c_uint),
    "coulomb_create": (c_void_p, POINTER(c_void_p)),
    "coulomb_destroy": (c_void_p,),
    "coulomb_set_prefactor": (c_void_p, c_double),
    "coulomb_set_accuracy": (c_void_p, c_double, c_double),
    "coulomb_compute": (c_void_p, c_uint),
}

library = ctypes.CDLL("libsvante.so.1")
for name, types in ARGUMENTS.items():
    getattr(library, f"svante_{name}").argtypes = types
library.svante_context_message.restype = c_char_p


class SvanteError(CalculationFailed):
    """A call has failed, and this is Svante's message."""


class Coulomb(Calculator):
    """The energy, forces and stress of the initial charges, in eV and Å.

    accuracy bounds the relative rms error of the forces, as in svante(7). One
    solver serves all calculations, so that only the first has to tune.
    """

    def __init__(self, accuracy: float = 1e-5, device: str = "auto") -> None:
        super().__init__()
        self.implemented_properties = ["energy", "free_energy", "forces", "stress"]
        self.context, self.particles, self.solver = c_void_p(), c_void_p(), c_void_p()
        # Handles may be destroyed in any order, and while they are still null.
        weakref.finalize(self, library.svante_context_destroy, self.context)
        weakref.finalize(self, library.svante_particles_destroy, self.particles)
        weakref.finalize(self, library.svante_coulomb_destroy, self.solver)

        self._call("context_create", self.context)
        self._call("context_set_device", self.context, device.encode())
        self._call("particles_create", self.context, 0, self.particles)
        self._call("coulomb_create", self.particles, self.solver)
        self._call("coulomb_set_prefactor", self.solver, units.Hartree * units.Bohr)
        self._call("coulomb_set_accuracy", self.solver, accuracy, 0.0)

    def calculate(
        self,
        atoms: Atoms | None = None,
        properties: Sequence[str] = ("energy",),
        system_changes: Sequence[str] = all_changes,
    ) -> None:
        super().calculate(atoms, properties, system_changes)
        atoms = self.atoms
        assert atoms is not None

        periodic = sum(1 << axis for axis in range(3) if atoms.pbc[axis])
        cell = np.ascontiguousarray(atoms.cell)
        self._call("particles_set_count", self.particles, len(atoms))
        self._call("particles_set_cell", self.particles, cell, periodic)
        self._set(POSITION, atoms.positions)
        self._set(CHARGE, atoms.get_initial_charges())

        outputs = OUTPUT_FORCE | OUTPUT_ENERGY | OUTPUT_VIRIAL
        self._call("particles_clear", self.particles, outputs)
        self._call("coulomb_compute", self.solver, outputs)

        energy = self._get(ENERGY, 1).item()
        forces = self._get(FORCE, len(atoms), 3)
        self.results = {"energy": energy, "free_energy": energy, "forces": forces}
        # Without three cell vectors there is no volume, and so no stress.
        if atoms.cell.rank == 3:
            stress = -self._get(VIRIAL, 3, 3) / atoms.cell.volume
            self.results["stress"] = stress.flat[[0, 4, 8, 5, 2, 1]]

    def _call(self, name: str, *arguments: object) -> None:
        if getattr(library, f"svante_{name}")(*arguments) != 0:
            raise SvanteError(library.svante_context_message(self.context).decode())

    def _set(self, what: int, values: ArrayLike) -> None:
        array = np.ascontiguousarray(values, dtype=np.float64)
        self._call("particles_set", self.particles, what, array, DOUBLE, HOST, 0, 0)

    def _get(self, what: int, *shape: int) -> NDArray[np.float64]:
        array = np.empty(shape)
        layout = (DOUBLE, HOST, 0, 0)
        self._call("particles_get", self.particles, what, array, *layout, OVERWRITE)
        return array
