// Tickwire, a deterministic lockstep engine. This file is generated from the library's source.
//
// Errors: a function or a callback that can fail returns NULL, or else the reason in words. The
// library's words last until its next failure on that thread. It copies a callback's at once.
// A callback must not throw, longjmp, or call a function that takes a TwConnection.
//
// Ownership: the caller owns a TwConnection, and frees it with tw_disconnect. The library owns every
// other pointer that it gives out. One that a callback is given lasts until that returns. The
// library keeps no pointer that it is given, but for a game's `user` and its callbacks.
//
// Text is UTF-8. A connection can be used from any thread, but from one at a time.

#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The kinds of event.
typedef enum TwEventKind {
    // They have sent a command.
    TW_DO,
    // They have taken a free seat.
    TW_JOIN,
    // Their seat is free.
    TW_LEAVE,
    // Their link is lost, and they keep the seat.
    TW_AWAY,
    // They have returned.
    TW_BACK,
    // The owner has locked the seats.
    TW_LOCKED,
    // The owner has unlocked them.
    TW_UNLOCKED,
    // The owner has paused the match.
    TW_PAUSED,
    // The owner has resumed it.
    TW_RESUMED,
} TwEventKind;

// How a client stands with its room.
typedef enum TwStatus {
    // The relay has not answered yet.
    TW_CONNECTING,
    // It is loading a snapshot, or running the ticks since.
    TW_CATCHING_UP,
    // It is in step with the room.
    TW_LIVE,
    // The same, and the owner has paused the match.
    TW_IN_PAUSE,
    // Ticks have stopped arriving, or the room is recovering from a crash.
    TW_WAITING,
    // It is making a new link.
    TW_RECONNECTING,
    // It has given up.
    TW_FAILED,
} TwStatus;

// The kinds of message.
typedef enum TwMessageKind {
    // Something to tell the player, such as that the room is full.
    TW_NOTICE,
    // The room has settled on an outcome.
    TW_RESULT,
    // A line of chat.
    TW_CHAT,
    // The game has emitted an effect.
    TW_EFFECT,
    // An earlier effect came from a wrong guess, and has not happened.
    TW_RETRACTED,
    // The report of a desync or a crash. Save its text for the `diff` command.
    TW_REPORT,
    // A line of the log, with the option `record`.
    TW_LINE,
} TwMessageKind;

// What only a room's owner can do.
typedef enum TwOrder {
    // Locks the seats, or with 0 unlocks them.
    TW_LOCK,
    // Pauses the match, or with 0 resumes it.
    TW_PAUSE,
    // Turns out the player in a seat.
    TW_KICK,
} TwOrder;

// The C type of a field.
typedef enum TwKind {
    TW_BOOL,
    TW_I8,
    TW_U8,
    TW_I16,
    TW_U16,
    TW_I32,
    TW_U32,
    TW_I64,
    TW_U64,
} TwKind;

// One client of a room, with up to 16 local players, who are numbered from 0.
typedef struct TwConnection TwConnection;

// A value that is being either read or written: a state, a command, the settings, an effect.
//
// The same calls do both, so one function describes a state. A field of a struct has a `name`. An item
// of a list has NULL, and so has a value that stands alone. The outermost struct needs no tw_struct.
// A read that fails changes nothing, and returns false or 0. In a state it also fails the load.
typedef struct TwValue TwValue;

// Something that a player has done.
typedef struct TwEvent {
    // What.
    enum TwEventKind kind;
    // Who.
    uint8_t seat;
    // For TW_DO, the command to read. Any value can arrive, so skip one that does not read.
    struct TwValue *command;
} TwEvent;

// One tick.
typedef struct TwStep {
    // The tick that this step produces. The first is 1.
    uint64_t tick;
    // What has happened in it, in order.
    const struct TwEvent *events;
    // How many events.
    size_t event_count;
    // The room's ticks a second.
    uint16_t rate;
    // The seat of the room's owner, or -1.
    int16_t owner;
    // The library's own.
    void *internal;
} TwStep;

// A game. Zero gives each number its default, and only `name`, `state_size`, `step` and `fields` are
// required. The tools may call back from several threads, each with states of its own.
typedef struct TwGame {
    // 1 to 32 of A-Z a-z 0-9 - _.
    const char *name;
    // Its settings with their defaults, as a JSON object.
    const char *settings;
    // Raise this whenever the same stream would give another state. The default is 1.
    uint32_t rules;
    // How long a player who has lost their link keeps the seat. The default is 5,000.
    uint32_t grace_ms;
    // Up to 65,536. The default is 1,024.
    uint32_t max_command_bytes;
    // Ticks a second. The default is 30.
    uint16_t rate;
    // How many can play at once. The default is 8.
    uint8_t seats;
    // Ticks by which commands are held back.
    uint8_t input_delay;
    // How late a command can arrive, up to 100, and still run in its own tick.
    uint8_t slack_ms;
    // Whether the longest seated player can give orders.
    bool has_owner;
    // Whether to show only what the relay has confirmed.
    bool no_prediction;
    // Whether to do without chat.
    bool no_chat;
    // The library owns each state's memory, which starts as zeros and is aligned to 16 bytes.
    size_t state_size;
    // Is passed to each callback.
    void *user;
    // Makes tick 0, or says what is wrong with the settings.
    const char *(*create)(void *user, void *state, struct TwValue *settings, uint64_t seed);
    // Advances the state by one tick. An error is a crash, which the room survives.
    const char *(*step)(void *user, void *state, const struct TwStep *step);
    // Visits every field that a step reads, to save a state or to load one into zeros. Another
    // client may have forged it, so return an error for one that a step could not cope with.
    const char *(*fields)(void *user, void *state, struct TwValue *value);
    // Writes how the match has ended, if it has.
    const char *(*outcome)(void *user, const void *state, struct TwValue *value);
    // Writes a bot's command, if it has one just now. `check` needs it.
    const char *(*bot)(void *user,
                       const void *state,
                       uint8_t seat,
                       uint64_t *rng,
                       struct TwValue *command);
    // Copies a state that owns memory into zeros. Without it, that is saved and loaded instead.
    const char *(*copy)(void *user, void *to, const void *from);
    // Frees what a state owns. It can be all zeros, or half made. Without this and `copy`, a
    // state is copied byte by byte.
    void (*drop)(void *user, void *state);
} TwGame;

// Where to connect and how. Only `address` is required.
typedef struct TwOptions {
    // HOST, HOST:PORT or a room's link.
    const char *address;
    // The room, which is created if need be. The default is the game's name.
    const char *room;
    // Its password.
    const char *password;
    // A studio's ticket, which names the room.
    const char *ticket;
    // A JSON object with some of the game's settings, for a new room.
    const char *settings;
    // 16 random bytes. Whoever has them is this player. The default is a new player.
    const uint8_t *secret;
    // Adds this much to the round trip, to try a bad network.
    uint16_t lag_ms;
    // Varies each packet's delay by up to this much.
    uint16_t jitter_ms;
    // Loses this share of the packets.
    uint8_t loss_percent;
    // Has the relay choose a public room with a free seat. Call tw_sit before the first update.
    bool quick;
    // Keeps a new room out of the list.
    bool unlisted;
    // Gives the room's log, as messages of the kind TW_LINE.
    bool record;
} TwOptions;

// A moment between two ticks. Both states are NULL until the client has one.
typedef struct TwBetween {
    // The state one tick earlier.
    const void *before;
    // The state at `tick`.
    const void *after;
    // The tick of `after`.
    uint64_t tick;
    // From 0 at `before` to 1 at `after`.
    float blend;
} TwBetween;

// A seated player.
typedef struct TwPlayer {
    // What they are called.
    const char *name;
    // 32 hexadecimal digits, which are the same whenever they come back.
    const char *id;
    // The account in their ticket, or NULL.
    const char *account;
    // The value that they have brought, to read, or NULL.
    struct TwValue *data;
    // Their seat.
    uint8_t seat;
    // Whether their link is lost.
    bool is_away;
} TwPlayer;

// Something that has happened. A string that its kind has no use for is empty.
typedef struct TwMessage {
    // What it is.
    enum TwMessageKind kind;
    // A speaker's seat, or -1.
    int32_t seat;
    // The kind of a notice, an effect or a report, or a speaker's name.
    const char *name;
    // Its words.
    const char *text;
    // A speaker's id. The operator has none.
    const char *id;
    // An effect's details or an outcome, to read, or NULL.
    struct TwValue *value;
    // The tick of a result or a report.
    uint64_t tick;
} TwMessage;

// How things stand after an update. All of it lasts until the next update or tw_disconnect.
typedef struct TwSight {
    // How the client stands with its room.
    enum TwStatus status;
    // Its estimate of the round trip to the relay.
    uint32_t round_trip_ms;
    // For TW_FAILED, why. Else NULL.
    const char *failure;
    // The room's name, or NULL until the relay has answered.
    const char *room;
    // What every client agrees on.
    struct TwBetween confirmed;
    // A guess, some ticks ahead, that includes this client's own latest commands. Draw this one.
    struct TwBetween predicted;
    // The seat of each local player, or -1.
    int16_t seats[16];
    // Who is seated, longest first.
    const struct TwPlayer *players;
    // How many they are.
    size_t player_count;
    // What has happened since the last update.
    const struct TwMessage *messages;
    // How many messages.
    size_t message_count;
} TwSight;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Starts connecting, and sets `*connection`, to NULL on an error. It does not block.
const char *tw_connect(const struct TwGame *game,
                       const struct TwOptions *options,
                       struct TwConnection **connection);

// Sends, receives, and runs the ticks that are due. Call it once a frame, between input and drawing.
const struct TwSight *tw_update(struct TwConnection *connection);

// Gives an empty value, to write a command to before tw_send, or a player's data before tw_sit.
struct TwValue *tw_draft(struct TwConnection *connection);

// Asks for a seat for a local player, who brings anything that is in the draft. A `name` of NULL gives
// the seat up.
const char *tw_sit(struct TwConnection *connection,
                   uint32_t local,
                   const char *name);

// Sends the draft as a local player's command, which then runs exactly once on every client. One that
// `is_held` says which buttons are down, and is sent only if that has changed.
const char *tw_send(struct TwConnection *connection,
                    uint32_t local,
                    bool is_held);

// Gives an order.
const char *tw_order(struct TwConnection *connection, enum TwOrder order, uint8_t value);

// Says a line of chat. `name` counts only for a spectator.
const char *tw_say(struct TwConnection *connection, const char *name, const char *text);

// Stops or starts hearing the chat of the player with this id.
const char *tw_mute(struct TwConnection *connection, const char *id, bool is_muted);

// Says goodbye, which can take up to a second, and frees the connection. NULL is ignored.
void tw_disconnect(struct TwConnection *connection);

// A generator of random numbers. Keep it in the state, with tw_rng.
uint64_t tw_seed(uint64_t seed);

// A number from `low` to `high`, both included.
int32_t tw_random(uint64_t *rng, int32_t low, int32_t high);

// `length` times the sine of an angle, of which a whole turn is 2^32. For the cosine, add 2^30 to it.
int32_t tw_sin(uint32_t angle,
               int32_t length);

// The angle of a point.
uint32_t tw_atan2(int32_t y, int32_t x);

// Fills in who is in `seat` once this tick's events have happened. Returns false if nobody is.
bool tw_player(const struct TwStep *step, uint8_t seat, struct TwPlayer *player);

// Emits something to show once, such as a sound, and gives a value to write any details to. With a
// `seat` it is of that player's own doing, and they get it as soon as it is predicted. Else give -1.
struct TwValue *tw_emit(const struct TwStep *step,
                        int32_t seat,
                        const char *kind);

// Runs Tickwire's command line for a game, and returns its exit code: `bots`, `relay`, `verify`,
// `state`, `check`, `diff`, `referee` and the rest. It takes over Ctrl-C. `check` starts the whole
// program again many times, so call this first thing in `main`.
int tw_main(const struct TwGame *game, int argc, const char *const *argv);

// Whether `value` is being read, as in a load, and not written.
bool tw_is_reading(const struct TwValue *value);

// Reads or writes the number or the boolean at `field`.
bool tw_field(struct TwValue *value, const char *name, enum TwKind kind, void *field);

// The same for a list of exactly `count` of them. A read that fails may have changed the first few.
bool tw_array(struct TwValue *value, const char *name, enum TwKind kind, void *items, size_t count);

// Reads or writes the string in a buffer of `capacity` bytes, which includes its NUL.
bool tw_text(struct TwValue *value, const char *name, char *buffer, size_t capacity);

// Opens a struct. Close it with tw_close, even if this fails.
bool tw_struct(struct TwValue *value, const char *name);

// Opens a list of at most `most` items, and returns how many to visit: `length` when writing, and
// the stored length when reading. Close it with tw_close, even if this fails.
size_t tw_list(struct TwValue *value, const char *name, size_t length, size_t most);

// Closes the innermost struct or list.
void tw_close(struct TwValue *value);

// Returns whether a field that can be nil is there: `is_there` when writing, and what is stored
// when reading. If it is, go on to visit it under the same name.
bool tw_optional(struct TwValue *value, const char *name, bool is_there);

// Reads or writes a generator from tw_seed, in the form that the other languages have.
bool tw_rng(struct TwValue *value, const char *name, uint64_t *rng);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

// The TwKind of an expression, in C11 or C++.
#ifdef __cplusplus
template <typename T> constexpr TwKind tw_kind(T) = delete;
constexpr TwKind tw_kind(bool) { return TW_BOOL; }
constexpr TwKind tw_kind(int8_t) { return TW_I8; }
constexpr TwKind tw_kind(uint8_t) { return TW_U8; }
constexpr TwKind tw_kind(int16_t) { return TW_I16; }
constexpr TwKind tw_kind(uint16_t) { return TW_U16; }
constexpr TwKind tw_kind(int32_t) { return TW_I32; }
constexpr TwKind tw_kind(uint32_t) { return TW_U32; }
constexpr TwKind tw_kind(int64_t) { return TW_I64; }
constexpr TwKind tw_kind(uint64_t) { return TW_U64; }
#define TW_KIND(x) tw_kind(x)
#else
#define TW_KIND(x) _Generic((x), bool: TW_BOOL, int8_t: TW_I8, uint8_t: TW_U8, int16_t: TW_I16, uint16_t: TW_U16, int32_t: TW_I32, uint32_t: TW_U32, int64_t: TW_I64, uint64_t: TW_U64)
#endif
// Reads or writes a member of a struct under its own name.
#define TW_FIELD(value, self, member) tw_field(value, #member, TW_KIND((self)->member), &(self)->member)
// The same for a member that is an array.
#define TW_ARRAY(value, self, member) tw_array(value, #member, TW_KIND((self)->member[0]), (self)->member, sizeof (self)->member / sizeof (self)->member[0])
