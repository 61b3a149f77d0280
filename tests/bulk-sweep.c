/* Seeded random charges in bulk. */
#include "support/bulk_system.h"
#include "support/sweep.h"

static void sweep(svante_context *context)
{
    sweep_systems(context, varied_system, 200, 700);
}

int main(void)
{
    ON_BOTH(sweep);
    return tap_done();
}
