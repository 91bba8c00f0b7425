/* The native half of io.rondo.transport.ucx.Ucp, part three: frames as active messages. */
#include "ucx_worker.h"

/* Of the trailer that Sequencer.java describes. */
#define BRIEF 1
#define TINY_FRAME_BYTES 24
#define BRIEF_REACH 64 /* how far a brief message's number may be ahead of the last tiny one's */

/* The frames to and from one peer. */
struct channel {
    struct endpoint endpoint;
    struct worker *worker;
    ucp_ep_h ep;
    jint rank;
    jint peer;
    bool keeps_its_ep;
    bool needs_flush; /* see worker_is_flushed */
    uint32_t sent;
    uint32_t last_tiny_sent;
    /* Sequencer.java reads and writes these three. */
    _Alignas(jlong) uint32_t expected;
    uint32_t last_tiny_received;
    jint has_early_messages;
};

static inline jlong trailer_of(jint sender, uint32_t number)
{
    return (jlong) ((uint64_t) (sender << 9 | (number & 0xff) << 1) << 32 | number);
}

/* Appends the trailer to a frame, and sends it. */
static inline ucs_status_ptr_t post_frame(struct channel *channel, void *frame, jint bytes, ucp_mem_h registration,
                                          ucp_send_nbx_callback_t callback)
{
    bool tiny = bytes <= TINY_FRAME_BYTES && channel->keeps_its_ep;
    bool brief = tiny && channel->sent - channel->last_tiny_sent < BRIEF_REACH;
    channel->last_tiny_sent = tiny ? channel->sent : channel->last_tiny_sent;
    jlong trailer = trailer_of(channel->rank, channel->sent++);
    trailer = brief ? trailer >> 32 | BRIEF : trailer;
    memcpy((char *) frame + bytes, &trailer, sizeof trailer);

    ucp_request_param_t params = reporting_to(ADDRESS(channel->worker), true);
    params.op_attr_mask |= UCP_OP_ATTR_FIELD_FLAGS | UCP_OP_ATTR_FIELD_MEMH;
    params.flags = UCP_AM_SEND_FLAG_EAGER;
    params.memh = registration;
    params.cb.send = callback;
    channel->worker->dirty |= channel->needs_flush;
    size_t length = bytes + (brief ? sizeof(jint) : sizeof(jlong));
    return ucx.ucp_am_send_nbx(channel->ep, FRAME_HANDLER_ID, NULL, 0, frame, length, &params);
}

UCP(jlong, sendFrame, jlong channel, jlong address, jint bytes, jlong registration, jlong token)
{
    return started(post_frame(POINTER(channel), POINTER(address), bytes, POINTER(registration), on_done), token);
}

UCP(jlong, fillAndSendFrame, jlong channel, jlong address, jlong head, jlong word, jarray array, jlong offset, jint bytes,
    jlong registration, jlong token)
{
    fill_frame(env, POINTER(address), head, word, (struct user_data) {array, offset, ANY_ARRAY}, bytes);
    bytes += sizeof(struct frame);
    return started(post_frame(POINTER(channel), POINTER(address), bytes, POINTER(registration), on_done), token);
}

static void on_spare_sent(void *request, ucs_status_t status, void *data)
{
    struct worker *worker = data;
    worker->spare_in_use = false;
    worker->failure = status != UCS_OK ? status : worker->failure;
    ucx.ucp_request_free(request);
}

static enum sent send_frame(JNIEnv *env, struct endpoint *to, jlong head, jlong word, struct user_data from, jint bytes)
{
    struct channel *channel = (struct channel *) to;
    struct worker *worker = channel->worker;
    if (worker->spare_in_use) {
        return NOT_SENT;
    }
    fill_frame(env, worker->spare, head, word, from, bytes);
    ucs_status_ptr_t result =
        post_frame(channel, worker->spare, sizeof(struct frame) + bytes, worker->spare_registration, on_spare_sent);
    worker->spare_in_use = UCS_PTR_IS_PTR(result);
    worker->failure = UCS_PTR_IS_ERR(result) ? UCS_PTR_STATUS(result) : worker->failure;
    return worker->failure == UCS_OK && worker_is_flushed(worker) ? SENT : SENT_AND_NEEDS_POLL;
}

/* Only the first event will do, and only if its trailer is that of this peer's next message. */
static const struct frame *peek_frame(struct endpoint *from, jlong *bytes)
{
    struct channel *channel = (struct channel *) from;
    *bytes = worker_has_news(&channel->worker->transport, NULL) ? -1 : 0;
    struct event *event = first_event(channel->worker->filling);
    if (*bytes == 0 || event->token != ARRIVAL || event->value < (jlong) sizeof(struct frame) || channel->has_early_messages) {
        return NULL;
    }
    const char *message = event->held != NULL ? event->held : (void *) (event + 1);
    jlong expected = trailer_of(channel->peer, channel->expected);
    jlong found;
    memcpy(&found, message + event->value - sizeof found, sizeof found);
    if (found != expected && found >> 32 != (expected >> 32 | BRIEF)) {
        return NULL;
    }
    *bytes = event->value - (found == expected ? sizeof(jlong) : sizeof(jint));
    return (const struct frame *) message;
}

static void consume_frame(struct endpoint *from, jlong bytes)
{
    struct channel *channel = (struct channel *) from;
    channel->last_tiny_received = bytes <= TINY_FRAME_BYTES ? channel->expected : channel->last_tiny_received;
    channel->expected++;
    drop_first(channel->worker, channel->worker->filling);
}

UCP(jint, channelBytes)
{
    return sizeof(struct channel);
}

UCP(jint, openChannel, jlong address, jlong worker, jint rank, jint peer, jboolean keeps_its_ep)
{
    *(struct channel *) POINTER(address) = (struct channel) {
        .endpoint = {send_frame, peek_frame, consume_frame},
        .worker = POINTER(worker),
        .rank = rank,
        .peer = peer,
        .keeps_its_ep = keeps_its_ep,
        .last_tiny_sent = -BRIEF_REACH,
    };
    return offsetof(struct channel, expected);
}

UCP(void, sendFramesOn, jlong handle, jlong ep, jboolean needs_flush)
{
    struct channel *channel = POINTER(handle);
    channel->ep = POINTER(ep);
    channel->needs_flush = needs_flush;
}

UCP(void, lendBuffer, jlong handle, jlong address, jlong registration)
{
    struct worker *worker = POINTER(handle);
    worker->spare = POINTER(address);
    worker->spare_registration = POINTER(registration);
}
