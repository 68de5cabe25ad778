//! A tab, with the hands and eyes of its user.

use serde_json::{Value, json};

use super::Chromium;
use crate::support::{number, wait_for, wait_until};

/// Keeps the words that the latest frame wrote on the canvas.
const READ_CANVAS: &str = "
    window.written = [];
    const canvas = CanvasRenderingContext2D.prototype, { fillText, resetTransform } = canvas;
    canvas.resetTransform = function () { written = []; resetTransform.call(this); };
    canvas.fillText = function (text, ...rest) {
        const { e, f } = this.getTransform();
        written.push({ text, at: [e / devicePixelRatio, f / devicePixelRatio] });
        fillText.call(this, text, ...rest);
    };";

pub type At = (f64, f64);

pub struct Tab<'a> {
    chromium: &'a Chromium,
    target: Value,
    session: Value,
}

impl<'a> Tab<'a> {
    pub fn attach(chromium: &'a Chromium, target: &Value) -> Self {
        let params = json!({"targetId": target, "flatten": true});
        let session = chromium.call(None, "Target.attachToTarget", params).unwrap();
        let tab = Self { chromium, target: target.clone(), session: session["sessionId"].clone() };
        for domain in ["Page", "Runtime", "Log", "Network"] {
            tab.call(&format!("{domain}.enable"), json!({}));
        }
        // Small, since with no GPU each pixel costs.
        tab.resize((560, 420), false);
        tab.prepare(READ_CANVAS)
    }

    #[track_caller]
    pub fn call(&self, method: &str, params: Value) -> Value {
        let answer = self.chromium.call(Some(&self.session), method, params);
        answer.unwrap_or_else(|error| panic!("{method}: {error}"))
    }

    pub fn events(&self, method: &str) -> Vec<Value> {
        self.chromium.events(&self.session, method)
    }

    pub fn resize(&self, (width, height): (u32, u32), is_phone: bool) {
        let density = if is_phone { 2 } else { 1 };
        let screen = json!({"width": width, "height": height, "deviceScaleFactor": density, "mobile": is_phone});
        self.call("Emulation.setDeviceMetricsOverride", screen);
        self.call(
            "Emulation.setTouchEmulationEnabled",
            json!({"enabled": is_phone, "maxTouchPoints": 5}),
        );
    }

    /// Runs `script` in each page that is loaded from now on, ahead of the page's own.
    pub fn prepare(self, script: &str) -> Self {
        let source = format!("{{ {script} }}");
        self.call("Page.addScriptToEvaluateOnNewDocument", json!({"source": source}));
        self
    }

    pub fn open(self, url: &str) -> Self {
        self.call("Page.navigate", json!({"url": url}));
        self
    }

    pub fn close(self) {
        self.call("Page.close", json!({}));
        let about = json!({"targetId": self.target});
        let is_gone = || self.chromium.call(None, "Target.getTargetInfo", about.clone()).is_err();
        wait_until("the tab to close", is_gone);
    }

    pub fn drop_file(&self, path: &std::path::Path) {
        let data = json!({"items": [], "files": [path], "dragOperationsMask": 1});
        for kind in ["dragEnter", "dragOver", "drop"] {
            let event = json!({"type": kind, "x": 5, "y": 200, "data": data});
            self.call("Input.dispatchDragEvent", event);
        }
    }

    pub fn reload(&self) {
        self.run("window.isOld = true");
        self.call("Page.reload", json!({}));
        self.await_true("!window.isOld");
    }

    /// The value of a script, once its promise has settled. It is null between two pages.
    #[track_caller]
    pub fn run(&self, script: &str) -> Value {
        let params = json!({"expression": script, "returnByValue": true, "awaitPromise": true});
        let answer = self.chromium.call(Some(&self.session), "Runtime.evaluate", params);
        let mut answer = answer.unwrap_or_default();
        assert!(answer.get("exceptionDetails").is_none(), "{script}: {answer}");
        answer["result"]["value"].take()
    }

    #[track_caller]
    pub fn await_true(&self, script: &str) {
        wait_until(script, || self.run(script) == true);
    }

    /// Waits until these words are on the canvas, and returns where.
    #[track_caller]
    pub fn await_drawn(&self, words: &str) -> At {
        self.await_place(&format!("window.written?.find(it => it.text == {})?.at", json!(words)))
    }

    /// Waits until these words can be read in the page around the canvas.
    #[track_caller]
    pub fn await_text(&self, words: &str) {
        self.await_true(&format!("document.body?.innerText.includes({})", json!(words)));
    }

    /// Waits until an element can be seen, and returns its middle.
    #[track_caller]
    pub fn await_element(&self, selector: &str) -> At {
        self.await_place(&format!(
            "{{ const it = document.querySelector({}); it?.scrollIntoView({{ block: 'nearest' }});
                const box = it?.getBoundingClientRect();
                box?.width ? [box.x + box.width / 2, box.y + box.height / 2] : null }}",
            json!(selector)
        ))
    }

    #[track_caller]
    fn await_place(&self, script: &str) -> At {
        wait_for(script, || serde_json::from_value(self.run(script)).ok())
    }

    pub fn account(&self) -> Value {
        self.run("window.tickwire?.account()")
    }

    #[track_caller]
    pub fn await_seat(&self) -> u64 {
        wait_for("the page to have a seat", || self.account()["seat"].as_u64())
    }

    /// Takes a seat as the page says to, once it shows a game that is running.
    #[track_caller]
    pub fn join(&self) -> u64 {
        self.await_drawn("press space to join");
        let first_seen = number(&self.account()["last_tick"]);
        wait_until("the game to move", || number(&self.account()["last_tick"]) > first_seen);
        self.press("Space");
        self.await_seat()
    }

    pub fn press(&self, code: &str) {
        // Only the page's dialog goes by the older number, and only for this key.
        let number = if code == "Escape" { 27 } else { 0 };
        for kind in ["rawKeyDown", "keyUp"] {
            let key =
                json!({"type": kind, "code": code, "key": code, "windowsVirtualKeyCode": number});
            self.call("Input.dispatchKeyEvent", key);
            // Some controls are read once a frame.
            self.run(
                "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))",
            );
        }
    }

    pub fn click_at(&self, (x, y): At) {
        for kind in ["mouseMoved", "mousePressed", "mouseReleased"] {
            let click = json!({"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1});
            self.call("Input.dispatchMouseEvent", click);
        }
    }

    #[track_caller]
    pub fn click(&self, selector: &str) {
        self.click_at(self.await_element(selector));
    }

    /// Replaces what a field holds.
    #[track_caller]
    pub fn write(&self, selector: &str, text: &str) {
        self.click(selector);
        self.run("document.activeElement.select()");
        self.call("Input.insertText", json!({"text": text}));
    }

    /// `fingers` are all that are down afterwards.
    pub fn touch(&self, kind: &str, fingers: &[At]) {
        let points =
            fingers.iter().enumerate().map(|(id, (x, y))| json!({"id": id, "x": x, "y": y}));
        self.call(
            "Input.dispatchTouchEvent",
            json!({"type": kind, "touchPoints": Vec::from_iter(points)}),
        );
    }

    pub fn tap(&self, at: At) {
        self.touch("touchStart", &[at]);
        self.touch("touchEnd", &[]);
    }
}

/// No test passes with an exception that nobody caught, or with something that the policy barred.
impl Drop for Tab<'_> {
    fn drop(&mut self) {
        let mut faults = self.events("Runtime.exceptionThrown");
        let entries = self.events("Log.entryAdded");
        faults.extend(entries.iter().filter(|it| it["entry"]["source"] == "security").cloned());
        if std::thread::panicking() {
            let console = self.events("Runtime.consoleAPICalled");
            eprintln!("--- the page said:\n{}", json!([faults, entries, console]));
        } else {
            assert!(faults.is_empty(), "{}", json!(faults));
        }
    }
}
