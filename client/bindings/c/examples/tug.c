// Tug of war: even seats pull one way, and odd seats the other.
//
//     cc tug.c $(pkg-config --cflags --libs tickwire) -o tug
//     ./tug pull localhost      plays for a few seconds, in a frame loop of its own
//     ./tug bots --connect localhost, ./tug check, and the other tools

#include <stdio.h>
#include <string.h>
#include <threads.h>
#include <tickwire.h>

typedef struct {
    int32_t rope;
    uint32_t wins[2];
} Tug;

static const char *fields(void *user, void *state, TwValue *value) {
    (void)user;
    Tug *tug = state;
    TW_FIELD(value, tug, rope);
    TW_ARRAY(value, tug, wins);
    return NULL;
}

static const char *step(void *user, void *state, const TwStep *step) {
    (void)user;
    Tug *tug = state;
    int64_t rope = tug->rope;
    for (size_t i = 0; i < step->event_count; i++) {
        const TwEvent *event = &step->events[i];
        uint8_t pull;
        if (event->kind == TW_DO && tw_field(event->command, NULL, TW_U8, &pull)) {
            rope += (pull < 3 ? pull : 3) * (event->seat % 2 ? 1 : -1);
        }
    }
    if (rope <= -10 || rope >= 10) {
        tug->wins[rope > 0] += tug->wins[rope > 0] < UINT32_MAX;
        rope = 0;
    }
    tug->rope = (int32_t)rope;
    return NULL;
}

static const char *bot(void *user, const void *state, uint8_t seat, uint64_t *rng, TwValue *command) {
    (void)user, (void)state, (void)seat;
    int32_t pull = tw_random(rng, -4, 3);
    if (pull > 0) {
        tw_field(command, NULL, TW_I32, &pull);
    }
    return NULL;
}

static const TwGame TUG = {.name = "tug", .state_size = sizeof(Tug), .step = step, .fields = fields, .bot = bot};

static int fail(TwConnection *connection, const char *why) {
    fprintf(stderr, "%s\n", why);
    tw_disconnect(connection);
    return 2;
}

static int play(const char *address) {
    TwConnection *connection = NULL;
    const char *error = tw_connect(&TUG, &(TwOptions){.address = address}, &connection);
    if (error || (error = tw_sit(connection, 0, "ada"))) {
        return fail(connection, error);
    }
    for (int frame = 0, pulls = 0; pulls < 10; frame++) {
        const TwSight *sight = tw_update(connection);
        if (sight->status == TW_FAILED) {
            return fail(connection, sight->failure);
        }
        for (size_t i = 0; i < sight->message_count; i++) {
            printf("%s: %s\n", sight->messages[i].name, sight->messages[i].text);
        }
        const Tug *tug = sight->predicted.after;
        if (sight->seats[0] >= 0 && tug && frame % 15 == 0) {
            printf("rope %d, wins %u to %u\n", tug->rope, tug->wins[0], tug->wins[1]);
            uint8_t pull = sight->seats[0] % 2 ? 1 : 3;
            tw_field(tw_draft(connection), NULL, TW_U8, &pull);
            pulls += tw_send(connection, 0, false) == NULL;
        }
        thrd_sleep(&(struct timespec){.tv_nsec = 16000000}, NULL);
    }
    tw_disconnect(connection);
    return 0;
}

int main(int argc, char **argv) {
    if (argc == 3 && strcmp(argv[1], "pull") == 0) {
        return play(argv[2]);
    }
    return tw_main(&TUG, argc, (const char *const *)argv);
}
