#include "pairs/profile.h"

#include "math/random.h"

#include <string.h>

/* The share of a wide ball that lies within a layer, times its radius over the
 * layer's thickness. */
#define LAYER_SHARE 0.7

static void locate(const struct lattice *lattice, const double position[3],
                   uint64_t word[3])
{
    for (int i = 0; i < 3; i++)
        word[i] = lattice_word(lattice, position, i, false);
}

static void count_pair(struct profile *profile, const struct lattice *lattice,
                       const uint64_t a[3], const uint64_t b[3])
{
    const double fraction[3] = {fraction_of(a[0] - b[0]),
                                fraction_of(a[1] - b[1]),
                                fraction_of(a[2] - b[2])};
    double d[3];

    lattice_vector(lattice, fraction, d);

    const double part = dot3(d, d) / square(profile->radius);

    if (part > 0.0 && part < 1.0)
        profile->within[smaller(-1 - ilogb(part), PROFILE_SHELLS - 1)]++;
}

struct profile uniform_profile(const struct lattice *lattice, double count)
{
    struct profile profile = {.density = count / lattice->volume};

    for (int i = 0; i < 3; i++)
        profile.thickness[i] =
            i < lattice->open ? lattice->length[i] : HUGE_VAL;
    return profile;
}

void profile_count(struct profile *profile, const struct lattice *lattice,
                   const double *centres, int64_t count, const double *position,
                   int64_t neighbours, uint64_t *state)
{
    uint64_t centre[PROFILE_CENTRES][3], word[3];

    profile->radius = least_of(lattice->height) / 2;
    for (int k = 0; k < PROFILE_CENTRES; k++)
        locate(lattice, centres + 3 * k, centre[k]);
    for (int64_t n = 0; n < neighbours; n++) {
        locate(lattice,
               position +
                   3 * (neighbours < count ? random_below(state, count) : n),
               word);
        for (int k = 0; k < PROFILE_CENTRES; k++)
            count_pair(profile, lattice, centre[k], word);
    }
}

/* Less its noise, so that a chance pair does not pass for a cluster. */
void profile_finish(struct profile *profile, int64_t count, int64_t neighbours)
{
    double pairs = 0.0;

    for (int shell = PROFILE_SHELLS - 1; shell >= 0; shell--) {
        pairs += profile->within[shell];
        profile->within[shell] = fmax(pairs - 2 * sqrt(pairs), 0.0) *
                                 (double)count /
                                 (double)(neighbours * PROFILE_CENTRES);
    }
}

struct profile measure_profile(const struct lattice *lattice, int64_t count,
                               const double *position)
{
    const int64_t neighbours = smaller(count, PROFILE_NEIGHBOURS);
    struct profile profile = uniform_profile(lattice, (double)count);
    double centres[3 * PROFILE_CENTRES];
    uint64_t state = 0;

    for (int k = 0; k < PROFILE_CENTRES; k++)
        memcpy(centres + 3 * k, position + 3 * random_below(&state, count),
               3 * sizeof *centres);
    profile_count(&profile, lattice, centres, count, position, neighbours,
                  &state);
    profile_finish(&profile, count, neighbours);
    return profile;
}

static double ball(double radius)
{
    return 4 * M_PI / 3 * radius * radius * radius;
}

double local_density(const struct profile *profile, double radius)
{
    double within = profile->within[0] +
                    profile->density * (ball(radius) - ball(profile->radius));

    if (radius < profile->radius) {
        const double place =
            fmin(2 * log2(profile->radius / radius), PROFILE_SHELLS - 2);
        const int shell = (int)place;

        within = pow(profile->within[shell], shell + 1 - place) *
                 pow(profile->within[shell + 1], place - shell);
    }
    double density = fmax(within / ball(radius), profile->density);

    for (int i = 0; i < 3; i++)
        density *= fmin(LAYER_SHARE * profile->thickness[i] / radius, 1.0);
    return density;
}
