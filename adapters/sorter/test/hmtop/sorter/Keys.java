package hmtop.sorter;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.apache.hadoop.io.ByteWritable;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.DoubleWritable;
import org.apache.hadoop.io.FloatWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.ShortWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.VIntWritable;
import org.apache.hadoop.io.VLongWritable;
import org.apache.hadoop.io.Writable;

/** Seeded keys of a named shape, as strings or as numbers. */
final class Keys {
  private static final long[] EDGES = {
    0, -1, Long.MIN_VALUE, Integer.MIN_VALUE, Short.MIN_VALUE, -128, 128, -112, 1L << 56, -1L << 56,
    0x7ff0000000000000L, 0xfff0000000000000L, 0x7ff8000000000000L, 0x7f800000, 0xff800000L, 0x7fc00000
  };
  private static final byte[] ODD_BYTES = {0, 0, 1, 127, -128, -1};

  private final String shape;
  private final SplittableRandom random;
  private long made;

  Keys(String shape, long seed) {
    this.shape = shape;
    random = new SplittableRandom(seed);
  }

  void next(Writable key) {
    made++;
    if (key instanceof Text) {
      ((Text) key).set(string());
    } else if (key instanceof BytesWritable) {
      byte[] bytes = string();
      ((BytesWritable) key).set(bytes, 0, bytes.length);
    } else {
      set(key, number());
    }
  }

  private static void set(Writable key, long number) {
    if (key instanceof LongWritable) {
      ((LongWritable) key).set(number);
    } else if (key instanceof VLongWritable) {
      ((VLongWritable) key).set(number);
    } else if (key instanceof IntWritable) {
      ((IntWritable) key).set((int) number);
    } else if (key instanceof VIntWritable) {
      ((VIntWritable) key).set((int) number);
    } else if (key instanceof ShortWritable) {
      ((ShortWritable) key).set((short) number);
    } else if (key instanceof ByteWritable) {
      ((ByteWritable) key).set((byte) number);
    } else if (key instanceof DoubleWritable) {
      ((DoubleWritable) key).set(Double.longBitsToDouble(number));
    } else if (key instanceof FloatWritable) {
      ((FloatWritable) key).set(Float.intBitsToFloat((int) number));
    }
  }

  private long number() {
    switch (shape) {
      case "equal":
        return 7;
      case "few":
        return scramble(random.nextInt(3));
      case "words":
        return scramble((long) Math.pow(50_000, random.nextDouble()));
      case "twins":
        return scramble(made / 5);
      case "sorted":
        return made - 500;
      case "reversed":
        return 500 - made;
      case "edges":
        return EDGES[random.nextInt(EDGES.length)] + random.nextInt(-1, 2);
      case "ladder":
      case "paths":
        return random.nextLong() >> random.nextInt(64);
      case "prefix":
        return 0x1234567812345678L + random.nextInt(100_000);
      default:
        return random.nextLong();
    }
  }

  private byte[] string() {
    switch (shape) {
      case "binary":
        return ByteBuffer.allocate(10).putLong(number()).putShort((short) random.nextInt()).array();
      case "sorted":
      case "reversed":
        return Long.toString(2_000_000_000 + number()).getBytes(StandardCharsets.UTF_8);
      case "edges":
        byte[] odd = new byte[random.nextInt(20)];
        for (int i = 0; i < odd.length; i++) {
          odd[i] = random.nextInt(4) > 0 ? 0 : ODD_BYTES[random.nextInt(ODD_BYTES.length)];
        }
        return odd;
      case "ladder":
        byte[] rung = after(random.nextInt(300), letters(random.nextLong(), random.nextInt(3)));
        return random.nextInt(50) > 0 ? rung : new byte[0];
      case "prefix":
        return after(200, letters(random.nextLong(), 8));
      case "paths":
        String host = "https://host" + random.nextInt(20) + ".example.com";
        String path = host + "/catalogue/section-" + random.nextInt(50);
        return (path + "/item?id=" + random.nextInt(1_000_000)).getBytes(StandardCharsets.UTF_8);
      default:
        return letters(number(), 12);
    }
  }

  private static byte[] letters(long bits, int count) {
    byte[] letters = new byte[count];
    for (int i = 0; i < count; i++, bits >>>= 5) {
      letters[i] = (byte) ('a' + (bits & 31) % 26);
    }
    return letters;
  }

  private static byte[] after(int shared, byte[] end) {
    byte[] key = new byte[shared + end.length];
    Arrays.fill(key, (byte) 'm');
    System.arraycopy(end, 0, key, shared, end.length);
    return key;
  }

  static long scramble(long number) {
    long mixed = (number + 1) * 0x9e3779b97f4a7c15L;
    mixed = (mixed ^ mixed >>> 32) * 0xd6e8feb86659fd93L;
    return mixed ^ mixed >>> 32;
  }
}
