dist_man_MANS = \
	man/svante-checkpoint.5 \
	man/svante-data.5 \
	man/svante-estimate-error.1 \
	man/svante-forces.1 \
	man/svante-info.1 \
	man/svante-integrate.1 \
	man/svante-mechanism.5 \
	man/svante-ode.1 \
	man/svante-ode.5 \
	man/svante-plan.5 \
	man/svante-react.1 \
	man/svante-tune.1 \
	man/svante-xyz.5 \
	man/svante.7 \
	man/svante_context.3 \
	man/svante_coulomb.3 \
	man/svante_coulomb_bulk.3 \
	man/svante_coulomb_dipoles.3 \
	man/svante_coulomb_tune.3 \
	man/svante_dynamics.3 \
	man/svante_dynamics_save.3 \
	man/svante_dynamics_terms.3 \
	man/svante_fortran.3 \
	man/svante_mechanism.3 \
	man/svante_mmm1d_estimate.3 \
	man/svante_ode.3 \
	man/svante_ode_model.3 \
	man/svante_p3m_estimate.3 \
	man/svante_particles.3 \
	man/svante_reactor.3

if MPI
dist_man_MANS += man/svante-forces-mpi.1 man/svante-react-mpi.1 man/svante_mpi.3
endif

# Prints "function page" for each name under NAME but the page's own.
list_man_links = for page in $(notdir $(filter %.3,$(dist_man_MANS))); do \
	sed -n '/^\.SH NAME/,/^\\-/s/^\(svante_[a-z0-9_]*\).*/\1/p' \
		$(srcdir)/man/$$page | grep -vxF "$${page%.3}" | sed "s/$$/ $$page/"; \
	done

install-data-hook:
	$(list_man_links) | while read -r name page; do \
		echo ".so man3/$$page" > "$(DESTDIR)$(man3dir)/$$name.3" || exit; \
	done

uninstall-hook:
	$(list_man_links) | while read -r name page; do \
		rm -f "$(DESTDIR)$(man3dir)/$$name.3"; \
	done
