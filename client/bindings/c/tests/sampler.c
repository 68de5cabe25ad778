// A game with every kind of field, and the fault that FAULT names. The other languages have the same.

#include <stdlib.h>
#include <string.h>
#include <tickwire.h>

enum { MOST_MARKS = 20 };

typedef struct {
    uint8_t seat;
    int32_t height;
} Mark;

typedef struct {
    uint64_t rng, big;
    uint32_t goal;
    bool has_guest, is_odd;
    char guest[80];
    size_t mark_count;
    Mark marks[MOST_MARKS];
    uint32_t unsaved;
} Sampler;

static bool has_fault(const char *name) {
    const char *fault = getenv("FAULT");
    return fault && strcmp(fault, name) == 0;
}

static const char *create(void *user, void *state, TwValue *settings, uint64_t seed) {
    (void)user;
    Sampler *self = state;
    self->rng = tw_seed(seed);
    TW_FIELD(settings, self, goal);
    return self->goal ? NULL : "goal must be above 0";
}

static const char *fields(void *user, void *state, TwValue *value) {
    (void)user;
    Sampler *self = state;
    tw_rng(value, "rng", &self->rng);
    TW_FIELD(value, self, big);
    TW_FIELD(value, self, goal);
    tw_field(value, "odd", TW_BOOL, &self->is_odd);
    if ((self->has_guest = tw_optional(value, "guest", self->has_guest))) {
        tw_text(value, "guest", self->guest, sizeof self->guest);
    }
    self->mark_count = tw_list(value, "marks", self->mark_count, MOST_MARKS);
    for (size_t i = 0; i < self->mark_count; i++) {
        tw_struct(value, NULL);
        TW_FIELD(value, &self->marks[i], seat);
        TW_FIELD(value, &self->marks[i], height);
        tw_close(value);
    }
    tw_close(value);
    return NULL;
}

static void add_mark(Sampler *self, uint8_t seat, int32_t length) {
    // The allocator leaves an address in memory that it has had back.
    free(malloc(sizeof(Mark)));
    Mark *mark = malloc(sizeof(Mark));
    if (!mark) {
        abort();
    }
    mark->seat = seat;
    if (!has_fault("usual")) {
        uint32_t angle = tw_atan2(tw_random(&self->rng, -9, 9), 4);
        mark->height = tw_sin(angle, length) + (has_fault("unsaved") ? (int32_t)self->unsaved++ : 0);
    }
    self->mark_count %= MOST_MARKS;
    memcpy(&self->marks[self->mark_count++], mark, sizeof(Mark));
    free(mark);
}

static const char *step(void *user, void *state, const TwStep *step) {
    (void)user;
    Sampler *self = state;
    for (size_t i = 0; i < step->event_count; i++) {
        const TwEvent *event = &step->events[i];
        TwPlayer player;
        int32_t length;
        if (event->kind == TW_JOIN && tw_player(step, event->seat, &player)) {
            self->has_guest = true;
            strncpy(self->guest, player.account ? player.account : player.name, sizeof self->guest - 1);
        } else if (event->kind == TW_DO && tw_field(event->command, "length", TW_I32, &length)) {
            if (has_fault("crash") && length == 1000) {
                return "the planted crash";
            }
            add_mark(self, event->seat, length);
            self->big = self->big * 31 + 7;
            self->is_odd = !self->is_odd;
            tw_field(tw_emit(step, event->seat, "mark"), "length", TW_I32, &length);
        }
    }
    return NULL;
}

static const char *outcome(void *user, const void *state, TwValue *value) {
    (void)user;
    const Sampler *self = state;
    if (self->mark_count >= self->goal) {
        uint8_t winner = self->marks[0].seat;
        tw_field(value, "winner", TW_U8, &winner);
    }
    return NULL;
}

static const char *bot(void *user, const void *state, uint8_t seat, uint64_t *rng, TwValue *command) {
    (void)user, (void)state, (void)seat;
    int32_t length = tw_random(rng, -30, 10) * 100;
    if (length > 0) {
        tw_field(command, "length", TW_I32, &length);
    }
    return NULL;
}

int main(int argc, char **argv) {
    const TwGame game = {
        .name = "sampler", .settings = "{\"goal\":10}", .state_size = sizeof(Sampler),
        .create = create, .step = step, .fields = fields, .outcome = outcome, .bot = bot,
    };
    return tw_main(&game, argc, (const char *const *)argv);
}
