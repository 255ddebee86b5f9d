import { slug } from './slug.js';

export const link = (title) => `/posts/${slug(title)}`;
