/* The species' energies on the host, by the formula of the reactors. */
#include "mechanism/mechanism.h"

typedef double real;
#include "kinetics/nasa_math.h"

svante_status svante_mechanism_get_energies(svante_mechanism *mechanism,
                                            svante_reactor_constant constant,
                                            double temperature,
                                            double *energies)
{
    if (!mechanism)
        return SVANTE_ERROR_ARGUMENT;

    struct message *message = &mechanism->context->message;

    if (!energies)
        return FAIL_NULL(message, energies);
    if ((unsigned)constant > SVANTE_CONSTANT_VOLUME)
        return FAIL(message, SVANTE_ERROR_ARGUMENT,
                    "unknown kind of reactor %d", (int)constant);
    if (!(temperature > LOWEST_TEMPERATURE &&
          temperature < HIGHEST_TEMPERATURE))
        return FAIL(message, SVANTE_ERROR_DATA,
                    "the temperature, %g K, is not between %g and %g",
                    temperature, LOWEST_TEMPERATURE, HIGHEST_TEMPERATURE);

    const struct temperature at = {temperature, 1 / temperature,
                                   log(temperature)};
    const double work = constant == SVANTE_CONSTANT_VOLUME ? temperature : 0;

    for (int k = 0; k < mechanism->species_count; k++) {
        const struct species *species = &mechanism->species[k];
        const struct caloric of =
            evaluate_nasa(terms_at(species, temperature), &at, true);

        energies[k] = GAS_CONSTANT * (of.enthalpy - work) / species->molar_mass;
    }
    return SVANTE_OK;
}
