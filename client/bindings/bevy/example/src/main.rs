//! The bundled Snake in Bevy. Its arguments are the relay's address, and any lag to add in milliseconds.

use bevy::prelude::*;
use bevy_tickwire::client::sim::Seat;
use bevy_tickwire::client::{Connection, Impairment, Sight, Status};
use bevy_tickwire::{Follow, FollowPlugin, Room, TickwirePlugin};
use tickwire_games::snake::{Cell, Command, Direction, Snake};

const CELL_PX: f32 = 12.0;
const BOARD: Vec2 = Vec2::new(60.0, 40.0);

/// A cell of a snake, or with no owner an apple.
#[derive(Component, PartialEq)]
#[require(Transform)]
struct Tile {
    cell: Cell,
    owner: Option<Seat>,
}

impl Follow for Tile {
    type Game = Snake;
    type Key = (Option<Seat>, usize);

    fn all(sight: &Sight<Snake>) -> impl IntoIterator<Item = (Self::Key, Self)> {
        let game = sight.predicted.after;
        let tile = |owner| move |(index, cell)| ((owner, index), Self { cell, owner });
        let snakes = game
            .snakes()
            .iter()
            .flat_map(move |it| it.cells().enumerate().map(tile(Some(it.seat()))));
        snakes.chain(game.field().apples().iter().copied().enumerate().map(tile(None)))
    }
}

fn main() -> Result {
    let mut args = std::env::args().skip(1);
    let mut connection = Connection::<Snake>::open(&args.next().unwrap_or("localhost".into()))?;
    connection.impair(Impairment::new(args.next().map_or(Ok(0), |lag| lag.parse())?, 0, 0.0));
    connection.sit("bevy".parse()?);

    let window = Window { resolution: (BOARD * CELL_PX).as_uvec2().into(), ..default() };
    App::new()
        .add_plugins(DefaultPlugins.set(WindowPlugin { primary_window: Some(window), ..default() }))
        .add_plugins((TickwirePlugin::<Snake>::default(), FollowPlugin::<Tile>::default()))
        .insert_resource(Room(connection))
        .insert_resource(ClearColor(Color::srgb(0.08, 0.11, 0.16)))
        .add_systems(Startup, |mut commands: Commands| _ = commands.spawn(Camera2d))
        .add_systems(Update, (steer, dress, place, entitle))
        .run();
    Ok(())
}

fn steer(keys: Res<ButtonInput<KeyCode>>, mut room: ResMut<Room<Snake>>) {
    for key in keys.get_just_pressed() {
        let direction = match key {
            KeyCode::ArrowUp => Direction::Up,
            KeyCode::ArrowDown => Direction::Down,
            KeyCode::ArrowLeft => Direction::Left,
            KeyCode::ArrowRight => Direction::Right,
            _ => continue,
        };
        // Until the player has a seat there is nothing to steer.
        _ = room.send(&Command::Turn(direction));
    }
}

fn dress(new: Query<(Entity, &Tile), Added<Tile>>, room: Res<Room<Snake>>, mut commands: Commands) {
    for (entity, tile) in &new {
        let colour = match tile.owner {
            None => Color::srgb(0.97, 0.3, 0.35),
            owner if owner == room.seat() => Color::WHITE,
            Some(seat) => Color::hsl(f32::from(seat.0) * 47.0 % 240.0 + 80.0, 0.6, 0.6),
        };
        commands.entity(entity).insert(Sprite::from_color(colour, Vec2::splat(CELL_PX - 1.0)));
    }
}

fn place(mut moved: Query<(&Tile, &mut Transform), Changed<Tile>>) {
    for (Tile { cell, .. }, mut transform) in &mut moved {
        let at = (Vec2::new(cell.x.into(), cell.y.into()) + 0.5 - BOARD / 2.0) * CELL_PX;
        transform.translation = Vec3::new(at.x, -at.y, 0.0);
    }
}

fn entitle(room: Res<Room<Snake>>, mut window: Single<&mut Window>) {
    let title = match room.status() {
        Status::Failed(why) => why.to_string(),
        _ => "Snake: the arrows steer the white one".into(),
    };
    if window.title != title {
        window.title = title;
    }
}
