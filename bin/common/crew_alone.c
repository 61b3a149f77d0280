#include "common/crew.h"

const char crew_suffix[] = "";
const struct flag crew_sum_flags[] = {{0}};
int crew_sum_mode;

bool crew_start(void)
{
    return true;
}

svante_status crew_create_context(svante_context **context)
{
    return svante_context_create(context);
}

svante_status crew_assist(struct tool *tool, void *state)
{
    (void)state;
    return FAIL(&tool->message, SVANTE_ERROR_STATE,
                "there is no one to assist");
}

void crew_dismiss(void) {}

int crew_finish(int exit_status)
{
    return exit_status;
}

svante_status crew_agree(struct tool *tool, svante_status status)
{
    (void)tool;
    return status;
}

void crew_json(struct json *json, const char *mode)
{
    (void)json;
    (void)mode;
}

void crew_print(FILE *stream, const char *mode)
{
    (void)stream;
    (void)mode;
}

void crew_announce(struct step step)
{
    (void)step;
}

svante_status crew_deal(struct tool *tool, struct frame_share *share)
{
    (void)tool;
    (void)share;
    return SVANTE_OK;
}

svante_status crew_collect(svante_particles *store, svante_property property,
                           double *to)
{
    return svante_particles_get(store, property, to, SVANTE_DOUBLE, SVANTE_HOST,
                                0, 0, SVANTE_OVERWRITE);
}

svante_status crew_make_solver(svante_particles *store, int index,
                               svante_coulomb **solver)
{
    (void)index;
    return svante_coulomb_create(store, solver);
}

const char *crew_mode_of(svante_coulomb *solver)
{
    (void)solver;
    return NULL;
}

svante_status crew_balance(svante_ode *ode)
{
    (void)ode;
    return SVANTE_OK;
}

svante_status crew_share_input(struct tool *tool)
{
    (void)tool;
    return SVANTE_OK;
}
