/* The UCP functions that we use, found at run time so that one binary serves every UCX since 1.13, and hosts with none. */
#ifndef RONDO_UCX_H
#define RONDO_UCX_H

#include <ucp/api/ucp.h>

#include "jni_support.h"

#define UCX_FUNCTIONS(F)              \
    F(ucp_am_data_release)            \
    F(ucp_am_send_nbx)                \
    F(ucp_cleanup)                    \
    F(ucp_config_print)               \
    F(ucp_config_read)                \
    F(ucp_config_release)             \
    F(ucp_context_print_info)         \
    F(ucp_context_query)              \
    F(ucp_ep_close_nbx)               \
    F(ucp_ep_create)                  \
    F(ucp_ep_print_info)              \
    F(ucp_get_version_string)         \
    F(ucp_init_version)               \
    F(ucp_mem_map)                    \
    F(ucp_mem_unmap)                  \
    F(ucp_request_cancel)             \
    F(ucp_request_free)               \
    F(ucp_tag_recv_nbx)               \
    F(ucp_tag_send_nbx)               \
    F(ucp_worker_arm)                 \
    F(ucp_worker_create)              \
    F(ucp_worker_destroy)             \
    F(ucp_worker_flush_nbx)           \
    F(ucp_worker_get_address)         \
    F(ucp_worker_get_efd)             \
    F(ucp_worker_progress)            \
    F(ucp_worker_release_address)     \
    F(ucp_worker_set_am_recv_handler) \
    F(ucs_status_string)

struct ucx_functions {
#define DECLARE(name) __typeof__(name) *name;
    UCX_FUNCTIONS(DECLARE)
#undef DECLARE
};

extern struct ucx_functions ucx;

/* Our part of a UCP request. */
struct request {
    jlong token;
};

#define UCP(result, name, ...) NATIVE(result, transport_ucx_Ucp, name, ##__VA_ARGS__)

/* Java takes a handle as a positive number and a failure as UCX's negative status. */
static inline jlong handle_or(ucs_status_t status, const void *handle)
{
    return status == UCS_OK ? ADDRESS(handle) : status;
}

#endif
