/** The game's sound channels, in Web Audio. */

import type { Order } from "./replies.js";

type Channel = { gain: GainNode; source?: AudioBufferSourceNode };

// Or an iPhone's silent switch would mute the game.
const { audioSession } = navigator as { audioSession?: { type: string } };
if (audioSession) audioSession.type = "playback";

export class Sound {
  private readonly context = new AudioContext();
  private readonly channels: Channel[] = [];

  /** A browser lets sound start only in answer to a key or a touch. */
  wake(): void {
    if (this.context.state !== "running") void this.context.resume();
  }

  sleep(): void {
    void this.context.suspend();
  }

  private channel(number: number): Channel {
    if (!this.channels[number]) {
      this.channels[number] = { gain: new GainNode(this.context) };
      this.channels[number].gain.connect(this.context.destination);
    }
    return this.channels[number];
  }

  silence(): void {
    for (const channel of this.channels.splice(0)) channel?.source?.stop();
  }

  follow(order: Order): void {
    const channel = this.channel(order.channel);
    if (order.volume !== undefined) channel.gain.gain.value = order.volume;
    else if ("paused" in order) channel.source?.playbackRate.setValueAtTime(order.paused ? 0 : 1, 0);
    else {
      channel.source?.stop();
      channel.source = undefined;
    }
    if (order.samples?.length && order.rate) {
      const samples = new Int16Array(order.samples.buffer);
      const buffer = new AudioBuffer({ length: samples.length, sampleRate: order.rate });
      const wave = buffer.getChannelData(0);
      for (let at = 0; at < samples.length; at++) wave[at] = (samples[at] ?? 0) / 0x8000;
      channel.source = new AudioBufferSourceNode(this.context, { buffer, loop: order.loop });
      channel.source.connect(channel.gain);
      channel.source.start();
    }
  }
}
